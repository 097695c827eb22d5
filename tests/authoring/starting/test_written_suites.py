"""What `init` writes for projects of many shapes, and what it leaves alone. No model is loaded."""

import cProfile
import json
import pstats
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from rasa_convsim.api.init import init
from rasa_convsim.api.validate import validate
from rasa_convsim.authoring.starting.suite import first_suite
from rasa_convsim.errors import UsageError
from rasa_convsim.project import Project
from rasa_convsim.project.tasks import Task
from rasa_convsim.users.candidates import candidates, heard_in, samples
from rasa_convsim.users.filling import SlotFilling
from tests.benchmarks.init_growth import write_project
from tests.support.suites import command
from tests.support.werkstatt import FIXTURES

TEXT = {"type": "from_text", "conditions": [{"active_loop": "order", "requested_slot": "item"}]}
ENTITY = {"type": "from_entity", "entity": "item"}
START = {"rule": "start", "steps": [{"intent": "buy"}, {"action": "order"}, {"active_loop": "order"}]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def shop(mapping=TEXT, validator=False, nlu=(), rules=(START,), pipeline=(), slots=None, more=()):
    """A form with one slot, `item`."""
    asks = [f"ask_{slot}" for slot in ("item", *more)]
    write(
        {
            "domain.yml": {
                "slots": {"item": {"type": "text", "mappings": [mapping]}, **(slots or {})},
                "forms": {"order": {"required_slots": ["item", *more]}},
                "responses": {f"utter_{name}": [{"text": name}] for name in ("hello", "confirm", *asks)},
                "actions": ["validate_order"] if validator else [],
            },
            "config.yml": {"pipeline": [{"name": name} for name in pipeline]},
            "data/all.yml": {"nlu": [{"intent": "buy", "examples": "- I want to buy"}, *nlu], "rules": rules},
        }
    )
    result = init()
    assert validate().passed
    return result


def scenario(slug):
    return yaml.safe_load(Path(f"eval/scenarios/{slug}.yml").read_text())["scenario"]


def slugs(files):
    return {Path(file).stem for file in files}


def inform(*examples):
    return [{"intent": "inform", "examples": "".join(f"- {each}\n" for each in examples)}]


@pytest.mark.parametrize(
    ("project", "value"),
    [
        ({"mapping": ENTITY, "nlu": inform("[9000](item)", "[1](item)", "[20](item)")}, "20"),
        ({"mapping": {**ENTITY, "entity": "number"}, "pipeline": ["DucklingEntityExtractor"]}, r"\d"),
        ({"mapping": {**ENTITY, "entity": "email"}, "pipeline": ["DucklingEntityExtractor"]}, r"\w+@example.com"),
        ({"mapping": {**TEXT, "intent": "inform"}, "nlu": inform("$100", "[5000](amount)", "green tea")}, "green tea"),
        ({"slots": {"item": {"type": "categorical", "values": ["tea"], "mappings": [TEXT]}}}, "tea"),
        (
            {
                "mapping": ENTITY,
                "pipeline": ["RegexEntityExtractor"],
                "nlu": [{"regex": "item", "examples": r"- X\d{3}"}],
            },
            r"X\d{3}",
        ),
    ],
)
def test_the_value_is_of_the_slots_kind(project, value):
    shop(**project)

    assert re.fullmatch(value, scenario("order_happy_path")["user"]["facts"]["item"])


def test_an_amount_among_the_examples_is_not_taken_for_a_date_or_a_phone_number():
    slots = {name: {"mappings": [{"type": "from_text", "intent": "inform"}]} for name in ("due_date", "phone")}
    shop(nlu=inform("$100", "5000"), slots=slots, more=slots)
    filling = SlotFilling(Project.read(Path()), Task())

    assert not {each.value for name in slots for each in candidates(filling, name)} & {"$100", "5000"}


@pytest.mark.parametrize(
    ("question", "first"), [("Yours: -id :27 at 11:00. Which id?", "27"), ("Order #27: mail?", "@")]
)
def test_a_number_that_the_question_lists_is_tried_first_where_one_is_asked_for(question, first):
    shop()

    assert first in candidates(SlotFilling(Project.read(Path()), Task()), "item", "order", question)[0].value


def test_a_day_soon_is_tried_in_the_format_that_the_question_names():
    shop()
    question = "Which date (dd/mm/yyyy or dd-mm-yyyy, this week)?"

    found = candidates(SlotFilling(Project.read(Path()), Task()), "item", "order", question)

    days = [datetime.strptime(each.value, "%d/%m/%Y") for each in found if each.source == "today" and "/" in each.value]
    assert days and all(0 < (day - datetime.now()).days < 7 for day in days)
    assert not {"dd", "mm", "yyyy"} & set(heard_in(question))


def test_an_example_that_two_intents_share_is_not_the_one_said():
    shop(nlu=[{"intent": "drop", "examples": "- Cancel\n- cancel my order"}, {"intent": "no", "examples": "- cancel"}])

    assert Project.read(Path()).nlu.example_with("drop", ()).text() == "cancel my order"


def test_a_story_that_begins_at_a_slot_with_a_value_continues_another():
    def story(*steps):
        return {"story": "any", "steps": steps}

    free = {"or": [{"slot_was_set": [{"free": True}]}]}
    examples = {"book": "- a table please", "name": "- I am [Ada](name)", "leave": "- sign me out"}
    stories = [
        story({"intent": "book"}, {"action": "action_look"}),
        story(free, {"intent": "name"}, {"action": "action_book"}),
        story(free, {"intent": "leave"}, {"action": "action_leave"}),
    ]
    nlu = [{"intent": intent, "examples": texts} for intent, texts in examples.items()]
    domain = {"actions": ["action_look", "action_book", "action_leave"]}
    write({"domain.yml": domain, "data/all.yml": {"nlu": nlu, "stories": stories}})

    tasks = Project.read(Path()).tasks

    assert {task.name for task in tasks.all} == {"book", "leave"}
    assert [turn.intents for turn in tasks.answers_after("action_look")] == [("name",)]


def test_with_no_value_that_could_be_extracted_only_the_start_is_run():
    result = shop(ENTITY)

    assert slugs(result.scenarios) == {"order_start"}
    assert [(Path(each.file).parent.name, "item" in each.needs) for each in result.drafts] == [("drafts", True)]


@pytest.mark.parametrize("validator", [False, True])
def test_a_value_that_a_validator_may_refuse_is_left_open_and_not_asserted(validator):
    shop(ENTITY, validator, inform("[jam](item)"))

    written = scenario("order_happy_path")
    held = {"slot_was_set": [{"name": "item", "value": "jam"}]}
    assert (written["user"].get("chooses"), held in written["goals"]["assertions"]) == (
        (["item"], False) if validator else (None, True)
    )


@pytest.mark.parametrize(("barred", "written"), [([], set()), (["stop", "hello"], {"cancelling", "digression"})])
def test_nobody_strays_where_free_text_would_take_it_for_the_answer(barred, written):
    stop = {"rule": "stop", "steps": [{"intent": "stop"}, {"action": "action_deactivate_loop"}]}
    hello = {"rule": "hello", "steps": [{"intent": "hello"}, {"action": "utter_hello"}]}
    nlu = [{"intent": name, "examples": f"- {name}"} for name in ("stop", "hello")]

    result = shop({**TEXT, "not_intent": barred}, nlu=nlu, rules=[START, stop, hello])

    assert slugs(result.scenarios) == {"order_happy_path", "reply_hello", *(f"order_{kind}" for kind in written)}
    assert len(result.not_written) == 4 - len(written)


def test_a_rules_condition_is_set_up():
    rule = {**START, "condition": [{"slot_was_set": [{"member": True}]}]}

    shop(rules=[rule], slots={"member": {"type": "bool"}})

    assert scenario("order_happy_path")["setup"] == {"initial_slots": {"member": True}}


def test_two_slots_of_one_entity_get_different_values():
    shop(ENTITY, nlu=inform("[tea](item)", "[jam](item)"), slots={"gift": {"mappings": [ENTITY]}}, more=["gift"])

    assert scenario("order_happy_path")["user"]["facts"] == {"item": "tea", "gift": "jam"}


def test_each_slot_that_can_be_corrected_is():
    slots = {name: {"mappings": [{**ENTITY, "entity": name}]} for name in ("size", "day")}
    nlu = inform("[tea](item)", "[jam](item)", "[big](size)", "[small](size)", "[Monday](day)")

    shop(ENTITY, nlu=nlu, slots=slots, more=["size", "day"])

    assert scenario("order_correction")["user"]["behaviours"] == [{"corrects": {"size": "small"}}]
    assert scenario("order_correction_item")["user"]["behaviours"] == [{"corrects": {"item": "jam"}}]


def test_of_two_endings_the_one_for_yes_is_expected():
    def ending(answer, action):
        condition = [{"active_loop": "order"}, {"slot_was_set": [{"sure": answer}]}]
        return {
            "rule": action,
            "condition": condition,
            "steps": [{"action": "order"}, {"active_loop": None}, {"action": action}],
        }

    sure = {"type": "bool", "mappings": [{"type": "from_intent", "intent": "affirm", "value": True}]}

    shop(
        rules=[START, ending(False, "utter_ask_item"), ending(True, "utter_hello")], slots={"sure": sure}, more=["sure"]
    )

    assert scenario("order_happy_path")["goals"]["assertions"][-1]["sequencing"][-1] == {
        "bot_uttered": {"utter_name": "utter_hello"}
    }


@pytest.mark.parametrize(("question", "written"), [("utter_confirm", True), ("utter_hello", False)])
def test_a_yes_after_the_form_is_played_where_the_form_ends_by_asking_for_one(question, written):
    steps = [{"action": "order"}, {"active_loop": None}, {"action": question}]
    end = {"rule": "end", "condition": [{"active_loop": "order"}], "steps": steps}
    yes = {"rule": "yes", "steps": [{"intent": "affirm"}, {"action": "utter_hello"}]}

    result = shop(nlu=[{"intent": "affirm", "examples": "- sure"}], rules=[START, end, yes])

    assert ("order_then_affirm" in slugs(result.scenarios)) == written
    if written:
        last = {"user": "sure", "assertions": [{"bot_uttered": {"utter_name": "utter_hello"}}]}
        assert scenario("order_then_affirm")["steps"][1:] == [last]


def test_what_must_be_said_before_a_form_is_scripted():
    rule = {"rule": "late", "steps": [{"intent": "hello"}, {"action": "utter_hello"}, *START["steps"]]}

    shop(nlu=[{"intent": "hello", "examples": "- hi"}], rules=[rule])

    written = scenario("order_happy_path")
    assert (written["steps"][0]["user"], written["user"]["opening"]) == ("hi", "I want to buy")


CALM = {
    "domain.yml": "slots: {depot: {type: text}}\nactions: [action_find]",
    "data/flows.yml": """flows:
      track: {description: Find a parcel., steps: [{collect: depot}, {action: action_find}]}
      inner: {if: false, steps: [{collect: depot}]}
      pattern_completed: {steps: []}""",
}
MANTLE = {
    "agent.yml": "{}",
    "skills/track/skill.md": "---\ndescription: Find a parcel.\n---\nAsk for the depot.",
    "skills/track/tools.py": "async def action_find(depot): ...",
}


def test_a_skill_gets_prose_and_nothing_that_would_be_skipped():
    write(MANTLE)

    result = init()

    assert slugs(result.scenarios) == {"track_start"}
    assert "Find a parcel" in Path("eval/drafts/track_happy_path.yml").read_text()
    assert len(validate(["eval/drafts"]).files) == 5
    assert result.custom_actions == ("action_find",)


def test_a_second_init_changes_nothing_and_adds_only_what_is_missing():
    shutil.copytree(FIXTURES / "library", ".", dirs_exist_ok=True)
    first = init()
    write({first.conftest: "convsim: {}", first.scenarios[0]: "mine"})
    Path(first.scenarios[1]).unlink()
    before = {path: path.read_bytes() for path in Path("eval").rglob("*.yml")}

    second = init()

    assert second.scenarios == (first.scenarios[1],)
    assert {path: path.read_bytes() for path in before} == before
    assert "not strict" in second.warnings[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no Rasa project"),
        ({"domain.yml": "intents: [a]"}, "no form, flow"),
        ({**CALM, "eval": ""}, "not a folder"),
    ],
)
def test_what_cannot_be_done_is_refused_before_anything_is_written(files, message):
    write(files)

    with pytest.raises(UsageError, match=message):
        init()
    assert not Path("eval").is_dir()


def test_the_command_writes_into_the_project_and_names_the_actions_that_run(tmp_path):
    shutil.copytree(FIXTURES / "library", "bot")

    document = json.loads(command("init", "--project", "bot", "--json", cwd=tmp_path).stdout)
    again = command("init", "--project", "bot", cwd=tmp_path)

    assert yaml.safe_load(Path(document["conftest"]).read_text()) == {"convsim": {"strict": True}}
    assert document["custom_actions"] == ["action_book_room", "validate_member_form", "validate_room_form"]
    assert document["next_command"] == "rasa-convsim test --project bot --train"
    assert again.returncode == 0
    assert all(words in again.stdout for words in ("left alone", "action_book_room", "stub_custom_actions"))


@pytest.mark.parametrize("pattern", [r"^[A-Z]{2}\d{6}$", r"[^@\s]+@[^@\s]+\.\w+", r"\b(ab|cd)-?[0-9ä]+\b", r"[ä-ö]x*"])
def test_a_sample_fits_its_pattern(pattern):
    assert samples(pattern)
    assert all(re.fullmatch(pattern, text) for text in samples(pattern))


@pytest.mark.parametrize("pattern", ["(", r"((a{999}){999}){999}", r"(?=b)a"])
def test_a_pattern_that_is_broken_or_absurd_has_no_sample(pattern):
    assert samples(pattern) == []


def test_the_work_grows_in_step_with_the_project(tmp_path):
    def calls(intents):
        (root := tmp_path / str(intents)).mkdir()
        write_project(root, intents)
        project, profile = Project.read(root), cProfile.Profile()
        assert len(profile.runcall(first_suite, project)) > intents
        return pstats.Stats(profile).total_calls

    calls(10)

    assert calls(300) < 12 * calls(30)


def test_values_come_from_an_imported_project_too():
    write({"parts/tea/data/nlu.yml": {"nlu": inform("[sencha](item)")}})
    shop(ENTITY)
    shutil.rmtree("eval")
    write({"config.yml": {"importers": [{"name": "MultiProjectImporter"}], "imports": ["parts/tea"]}})

    init()

    assert scenario("order_happy_path")["user"]["facts"] == {"item": "sencha"}
