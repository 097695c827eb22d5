"""Personas, and the variants that lists of personas and facts make."""

import pytest
from pydantic import ValidationError

from rasa_convsim import UsageError
from rasa_convsim.project import Project
from rasa_convsim.project.nlu import read_examples
from rasa_convsim.scenario import Scenario, Workspace, is_folder_name, variants_of
from rasa_convsim.scenario.personas import Persona, resolve
from rasa_convsim.scenario.settings import Conftest
from rasa_convsim.users.manner import Manner
from tests.support.suites import runs_of, spoken
from tests.support.werkstatt import SOURCE

PROJECT = Project.read(SOURCE)

FACTS = {"recipient": "Bob", "amount": 50, "confirmed": True}
USER = {"wants": "transfer_money", "facts": FACTS}
SENT = {"assertions": [{"bot_uttered": {"text_matches": r"I sent \${{ amount }}\.00 to Bob"}}]}


def variants(facts, **more):
    return variants_of(Scenario.model_validate({"name": "case", "user": {"opening": "hi", "facts": facts}, **more}))


def test_lists_multiply_a_scenario_and_its_checks_follow(suite):
    user = {**USER, "facts": {**FACTS, "amount": [20, 75]}}
    suite.scenario(persona=["terse", "chatty"], user=user, goals=SENT)
    runs = runs_of(suite.run())
    assert [(run.variant_labels, run.outcome) for run in runs] == [
        ({"persona": persona, "amount": amount}, "passed") for persona in ("terse", "chatty") for amount in ("20", "75")
    ]
    assert runs[0].variant == "persona-terse_amount-20"
    terse, _, chatty, _ = (len(spoken(run)[1][0]) for run in runs)
    assert terse < chatty


def test_folder_names_are_safe_and_distinct_on_any_system():
    values = ["Bob", "bob", "../x", "a/b", "a:b", "東京", "大阪", "x" * 300, "x" * 301]
    names = [variant.name for variant in variants({"to": values})]
    assert len({name.casefold() for name in names}) == len(values)
    assert all(is_folder_name(name) and len(name) < 80 for name in names)
    assert variants({"to": ["Kim", "東京"]})[1].name == names[5]


def test_a_placeholder_keeps_its_type_as_a_value_and_is_escaped_in_a_pattern():
    assertions = [{"slot_was_set": [{"name": "n", "value": "{{n}}"}]}, {"bot_uttered": {"text_matches": "^{{n}}$"}}]
    slot, said = variants({"n": [1.5, 2]}, goals={"assertions": assertions})[0].scenario.goals.assertions
    assert (slot.label, said.text_matches) == ("slot_was_set(n=1.5)", r"^1\.5$")


@pytest.mark.parametrize(
    ("facts", "more", "message"),
    [
        ({"n": []}, {}, "at least one"),
        ({"n": [1, "1"]}, {}, "only once"),
        ({}, {"persona": ["terse", "terse"]}, "listed twice"),
        ({"amount": 1}, {"goals": {"assertions": [{"bot_did_not_utter": {"text_matches": "{{amont}}"}}]}}, "mean"),
    ],
)
def test_a_faulty_list_or_placeholder_is_refused(facts, more, message):
    with pytest.raises(ValidationError, match=message):
        variants(facts, **more)


def test_a_misspelt_persona_is_not_taken_for_prose(suite):
    suite.scenario(persona="impatent", user=USER)
    with pytest.raises(UsageError, match=r'case.yml:4: no persona "impatent"; did you mean "impatient"'):
        suite.run()


@pytest.mark.parametrize("prose", ["A tired nurse", "你很着急"])
def test_prose_is_kept(prose):
    assert resolve(Persona.model_validate(prose), {}).description == prose


def test_a_projects_persona_may_extend_the_built_in_of_its_name():
    own = {"non-native": Persona(like="non-native", attributes={"place": "Lyon"}, wording="terse")}
    persona = resolve(Persona.model_validate("Non native"), own)
    assert (persona.typos, persona.wording, persona.attributes) == (0.5, "terse", {"place": ("Lyon",)})


def test_a_typo_swaps_letters_and_spares_values():
    example = PROJECT.examples_of("termin_buchen")[3]
    slipped = [Manner(Persona(typos=1.0), seed).mistyped(example).text() for seed in range(20)]
    assert all(text != example.text() and sorted(text) == sorted(example.text()) for text in slipped)
    assert all(text.endswith("Inspektion") for text in slipped)


def test_a_user_who_skips_questions_still_gets_there(suite):
    suite.scenario(persona={"skips": 1}, user=USER, goals=SENT)
    for run in runs_of(suite.run(runs=2)):
        assert run.outcome == "passed"
        assert run.transcript[2].user.purpose == "other"
        assert run.transcript[2].question == run.transcript[1].question


@pytest.mark.parametrize(
    ("setting", "language"), [(None, "German"), ("ZH", "Chinese"), ("Swabian", "Swabian"), ("xx", None)]
)
def test_the_language_is_the_projects_unless_it_is_set(setting, language):
    conftest = Conftest.model_validate({"convsim": {"language": setting}})
    assert Workspace(SOURCE / "eval", conftest, PROJECT, ()).language == language


def test_a_synonym_block_gives_words_their_value():
    nlu = [{"intent": "pay", "examples": "- to [Bobby](payee)"}, {"synonym": "Bob", "examples": "- bobby"}]
    [example] = read_examples([{"nlu": nlu}])
    assert [(mention.words, mention.value) for mention in example.mentions] == [("Bobby", "Bob")]
