import pytest

from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.files import write_text
from rasa_convsim.project import Mention, Project
from rasa_convsim.project.nlu import Nlu, parse_example
from tests.support.suites import BANK


def test_the_bank_is_read_with_its_forms_and_tasks():
    project = Project.read(BANK)
    assert project.domain.forms["transfer_form"] == ("recipient", "amount", "confirmed")
    assert project.tasks.task("transfer_form").intents == ("transfer_money",)
    assert [way.intents for way in project.tasks.ways_out()] == [("cancel",)]
    assert {"action_transfer", "utter_fees", "transfer_form", "action_restart"} <= project.names("action")


def test_a_split_domain_and_retrieval_responses_are_merged(tmp_path):
    write_text(tmp_path / "domain/a.yml", "intents: [yes, {no: {use_entities: []}}]\nslots: {a: {type: text}}")
    write_text(tmp_path / "domain/more/b.yaml", "slots: {b: , requested_slot: }\nforms:")
    write_text(
        tmp_path / "data/faq.yml", "nlu: [{intent: faq/fees, examples: '- cost?'}]\nresponses: {utter_faq/fees: }"
    )
    project = Project.read(tmp_path)
    assert project.names("slot") == {"a", "b"}
    assert project.names("response") == {"utter_faq", "utter_faq/fees"}
    assert {"yes", "no", "faq"} <= project.names("intent")
    assert [example.text() for example in project.examples_of("faq")] == ["cost?"]


@pytest.mark.parametrize(
    ("annotation", "mention"),
    [
        ("(payee)", Mention("Bob", "payee", "Bob")),
        ("(payee:robert)", Mention("Bob", "payee", "robert")),
        ('{"entity": "payee", "role": "to"}', Mention("Bob", "payee", "Bob", "to")),
        ('[{"entity": "payee"}, {"entity": "name"}]', Mention("Bob", "payee", "Bob")),
    ],
)
def test_every_form_of_annotation_is_understood(annotation, mention):
    example = parse_example("pay", f"pay [Bob]{annotation} now")
    assert (example.mentions, example.text({mention: "Al"})) == ([mention], "pay Al now")


def test_the_faults_of_all_files_are_listed(tmp_path):
    write_text(tmp_path / "domain.yml", "a: [")
    write_text(tmp_path / "data/nlu.yml", "a: 1\na: 2")
    with pytest.raises(InvalidFiles) as invalid:
        Project.read(tmp_path)
    assert [fault.path.name for fault in invalid.value.faults] == ["nlu.yml", "domain.yml"]


def test_a_folder_without_a_domain_is_no_project(tmp_path):
    with pytest.raises(UsageError, match="--project"):
        Project.read(tmp_path).require()


def test_words_that_stand_under_two_intents_are_used_only_where_there_are_no_others():
    examples = {"greet": "- Good day\n- hi", "bye": "- good day\n- bye", "polite": "- good day"}
    nlu = Nlu([{"nlu": [{"intent": intent, "examples": lines} for intent, lines in examples.items()]}])

    used = {intent: [each.text() for each in nlu.by_intent[intent]] for intent in examples}

    assert used == {"greet": ["hi"], "bye": ["bye"], "polite": ["good day"]}
