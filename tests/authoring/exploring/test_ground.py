"""What is read from a project before any conversation."""

import pytest

from rasa_convsim.authoring.exploring.ground import Cue, Ground
from rasa_convsim.authoring.values import Stock, candidates
from rasa_convsim.project import Project
from rasa_convsim.scenario.exploring import Exploring
from tests.support.suites import BANK
from tests.support.werkstatt import SOURCE as WERKSTATT


def ground_of(root):
    project = Project.read(root)
    return Ground(project, Stock.read(project), Exploring())


def test_a_chained_form_is_part_of_one_task_and_a_story_that_asks_is_another():
    tasks = {task.name: task.wish.flows for task in ground_of(WERKSTATT).tasks}

    assert tasks == {"termin_form": ("termin_form", "kontakt_form"), "auftrag_status": ()}


def test_only_what_a_project_undertakes_to_answer_mid_form_is_said_there():
    ground = ground_of(WERKSTATT)

    assert ground.ways_out == [("stopp", "nein")]
    assert ground.asides("termin_form") == ["frage_preise", "frage_zeiten"]
    assert ground.asides("kontakt_form") == ["frage_zeiten"]
    assert (Cue("auftrag_status"), Cue("angabe", frozenset({"auftrag"}))) in ground.paths


def test_a_farewell_or_a_call_for_a_person_may_end_a_task():
    ground = ground_of(BANK)

    assert [each for each in ("ask_fees", "ask_human", "goodbye", "thanks") if ground.is_question(each)] == ["ask_fees"]


def test_a_question_about_a_menu_is_no_way_back_to_the_main_one():
    assert [ground_of(BANK).is_question(each) for each in ("ask_menu", "ask_main_menu")] == [True, False]


@pytest.mark.parametrize(
    ("slot", "values"),
    [
        ("leistung", ["L10", "L20"]),
        ("tag", ["Montag", "Freitag", "Dienstag", "Mittwoch", "Donnerstag"]),
        ("leihrad", [True, False]),
    ],
)
def test_values_come_from_buttons_examples_lookups_and_intents(slot, values):
    assert [each.value for each in candidates(Project.read(WERKSTATT), slot)] == values


def test_a_value_that_the_project_does_not_give_is_marked_as_made_up():
    assert {each.source for each in candidates(Project.read(WERKSTATT), "name")} == {"made_up"}
