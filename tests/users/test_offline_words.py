"""The offline user's wording and timing, with no Rasa."""

import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from rasa_convsim.conversation import Button, Message, Question, Said
from rasa_convsim.project import Project
from rasa_convsim.scenario import Customer
from rasa_convsim.users import Leave, Observation, OfflineUser, missing_words
from rasa_convsim.users.agenda import Agenda, Aside, Moment
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.users.map import TaskMap
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wording import Wording
from tests.support.leisure import SOURCE as LEISURE
from tests.support.werkstatt import SOURCE

PROJECT = Project.read(SOURCE)
CONTACT = {"name": "Kim", "hinweis": "nichts"}


def phrases(seed=0):
    return Wording(PROJECT, PROJECT.tasks.task("termin_buchen"), Rng(seed))


def talk(questions, seed=0, **customer):
    """The user's moves, when each question stays open until it is answered."""
    user = OfflineUser(Customer.model_validate(customer), PROJECT, (), seed)
    seen, left, moves = [Observation(None, (), None)], list(questions), []
    while not isinstance(move := asyncio.run(user.next(seen)), Leave):
        moves.append(move)
        left = left[1:] if move.purpose == "answers" else left
        seen.append(Observation(move, (), left[0] if left else None))
    return moves, move


def test_a_task_takes_in_chained_forms():
    assert PROJECT.tasks.task("termin_buchen").flows == ("termin_form", "kontakt_form")


def test_a_code_is_said_in_the_projects_words():
    said = {phrases(seed).answer("leistung", "L10") for seed in range(20)}
    assert len(said) > 2
    assert all("Inspektion" in text or "Durchsicht" in text for text in said)


@pytest.mark.parametrize(("text", "named"), [("50€", True), ("bis 50.", True), ("500", False), ("1,50", False)])
def test_a_value_is_named_only_as_a_whole(text, named):
    assert phrases().names(text, "groesse", 50) is named


def test_an_aside_that_free_text_would_swallow_is_reported_as_unplayed():
    questions = [Question(slot=slot, flow="kontakt_form") for slot in CONTACT]
    behaviours = [{"digresses": "frage_zeiten"}, "repeats", "volunteers"]
    moves, end = talk(questions, wants="kontakt_form", opening="Hallo", facts=CONTACT, behaviours=behaviours)
    assert moves[1:] == [Message(text=text, purpose="answers") for text in CONTACT.values()]
    assert end.unplayed == ("digresses: frage_zeiten", "repeats", "volunteers")


def test_a_side_question_names_another_value_of_what_was_told():
    project, facts = Project.read(LEISURE), {"sport": "tennis", "weekday": "Monday"}
    wording = Wording(project, project.tasks.task("lesson_form"), Rng(0))

    assert wording.rivalling("prices", facts) == ["price of diving?"]
    assert len(wording.rivalling("times", facts)) == 3
    assert wording.rivalling("times", {"sport": "tennis"}) == []


def test_an_intent_that_the_form_ignores_may_interrupt_free_text():
    project = replace(PROJECT, domain=replace(PROJECT.domain, ignored_intents={"kontakt_form": ("frage_zeiten",)}))
    filling = SlotFilling(project, project.tasks.task("kontakt_form"))
    assert [filling.mistakes("name", intent) for intent in ("frage_zeiten", "frage_preise")] == [False, True]


def test_a_button_with_several_values_stands_for_that_of_the_slot_asked_for():
    button = Button(title="Mittwoch", payload='/inform{"leistung": "L10", "tag": "Mittwoch"}')
    now = Observation(None, (Said(text="Wann?", buttons=(button,)),), Question(slot="tag", flow="termin_form"))
    task_map = TaskMap(PROJECT, PROJECT.tasks.task("termin_form"), 0)

    assert {act.value for act in task_map.options(task_map.asking(now), now) if act.button} == {"Mittwoch"}


def test_free_text_cannot_be_volunteered():
    customer = Customer.model_validate(
        {"wants": "termin_buchen", "facts": CONTACT, "behaviours": [{"volunteers": ["name"]}]}
    )
    [(place, message)] = missing_words(customer, PROJECT)
    assert place == ("behaviours", 0)
    assert '"name" takes a whole message' in message


def played_at(asides, seed):
    agenda = Agenda(asides, lambda _, moment: moment.slot != "d", Rng(seed))
    moments = [Moment(slot) for slot in "abcd"]
    for index, moment in enumerate(moments):
        while aside := agenda.take_due(moment, moments[index + 1 :]):
            yield aside.kind, moment.slot


def test_an_aside_falls_evenly_on_the_questions_that_suit_it():
    counts = Counter(slot for seed in range(300) for _, slot in played_at([Aside("repeats")], seed))
    assert (counts.keys(), counts.total()) == (set("abc"), 300)
    assert min(counts.values()) > 70


def test_cancelling_waits_for_all_else():
    asides = [Aside("cancels"), Aside("repeats"), Aside("repeats")]
    orders = {tuple(kind for kind, _ in played_at(asides, seed)) for seed in range(50)}
    assert orders == {("repeats", "repeats", "cancels")}
