"""What is read from a project before any conversation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.authoring.exploring.scope import Scope, number_in
from rasa_convsim.project import Project
from rasa_convsim.project.tasks import Task
from rasa_convsim.project.words import phrases_for
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users.candidates import candidates
from rasa_convsim.users.filling import SlotFilling
from tests.support.leisure import SOURCE as LEISURE
from tests.support.suites import BANK
from tests.support.werkstatt import SOURCE as WERKSTATT


def scope_of(root):
    return Scope(Project.read(root), Exploring())


def test_a_chained_form_is_part_of_one_task_and_a_story_that_asks_is_another():
    tasks = {task.name: task.flows for task in Project.read(WERKSTATT).tasks.all}

    assert tasks == {"termin_form": ("termin_form", "kontakt_form"), "auftrag_status": ()}


def test_only_what_a_project_undertakes_to_answer_mid_form_is_said_there():
    scope = scope_of(WERKSTATT)

    assert scope.ways_out == [("stopp", "nein")]
    assert scope.asides("termin_form") == ["frage_preise", "frage_zeiten"]
    assert scope.asides("kontakt_form") == ["frage_zeiten"]
    assert ("angabe", ("auftrag",)) in scope.cues_after(["auftrag_status"])


def test_a_farewell_or_a_call_for_a_person_may_end_a_task():
    scope = scope_of(BANK)

    assert [each for each in ("ask_fees", "ask_human", "goodbye", "thanks") if scope.is_question(each)] == ["ask_fees"]


def test_intents_are_told_by_their_examples_where_their_names_say_nothing():
    scope = scope_of(LEISURE)

    assert (scope.ways_out, scope.for_a_person, scope.questions) == ([("leave_it",)], ["staff"], ["prices", "times"])


def test_everyday_words_are_in_the_projects_language():
    assert scope_of(WERKSTATT).phrases("stop")[:2] == ["stopp", "abbrechen"]
    assert phrases_for("stop", "fi") == []


def test_a_project_that_leaves_its_language_at_english_is_told_by_its_examples(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "config.yml").write_text("language: en")
    (tmp_path / "domain.yml").write_text("intents: [affirm]")
    (tmp_path / "data" / "nlu.yml").write_text("nlu:\n- intent: affirm\n  examples: |\n    - oui\n    - C'est bon\n")

    assert scope_of(tmp_path).negated("affirm") == ["C'est pas bon"]


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "pt", "it", "nl", "ru", "ar"])
def test_a_correction_names_both_values_in_both_orders(language):
    texts = [phrase.format(old="X", new="Y") for phrase in phrases_for("replaces", language)]

    assert [text.index("X") < text.index("Y") for text in texts] == [True, False]


@given(st.decimals(-(10**7), 10**7, places=2), st.sampled_from(["{}", "${}", "{} euros"]), st.booleans())
def test_an_amount_is_read_as_people_write_it(amount, around, german):
    written = f"{amount:,}".translate(str.maketrans(",.", ".,") if german else {})

    assert number_in(around.format(written)) == amount


@pytest.mark.parametrize("value", ["M4471", "2031-03-14", "14:30", True, None, ""])
def test_a_code_or_a_date_is_no_number(value):
    assert number_in(value) is None


def test_a_question_about_a_menu_is_no_way_back_to_the_main_one():
    assert [scope_of(BANK).is_question(each) for each in ("ask_menu", "ask_main_menu")] == [True, False]


@pytest.mark.parametrize(
    ("slot", "values"),
    [
        ("leistung", ["L10", "L20"]),
        ("tag", ["Montag", "Freitag", "Dienstag", "Mittwoch", "Donnerstag"]),
        ("leihrad", [True, False]),
    ],
)
def test_values_come_from_buttons_examples_lookups_and_intents(slot, values):
    assert [
        each.value
        for each in candidates(SlotFilling(Project.read(WERKSTATT), Task()), slot)
        if each.source != "made_up"
    ] == values


def test_a_value_that_the_project_does_not_give_is_marked_as_made_up():
    assert {each.source for each in candidates(SlotFilling(Project.read(WERKSTATT), Task()), "name")} == {"made_up"}
