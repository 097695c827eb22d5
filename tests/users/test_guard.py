"""What the guard holds back and what it lets through, with no Rasa and no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.conversation import Button, Message, Question, Said
from rasa_convsim.project import Project
from rasa_convsim.scenario import Scenario
from rasa_convsim.users import Observation
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.guard import Guard, Proposal
from rasa_convsim.users.guard.text_rules import is_farewell
from tests.support.suites import BANK
from tests.support.werkstatt import SOURCE

PROJECTS = {"bank": Project.read(BANK), "werkstatt": Project.read(SOURCE)}
CONTEXT = 'You want to send Bob some money for rent. Send it to Bob today. Ask "can you tell me what it costs?" once.'
FACTS = {"recipient": "Bob", "amount": 1250, "confirmed": True}
YES_NO = (Button(title="Yes", payload="/affirm"), Button(title="No", payload="/deny"))


def turn(sent, heard, slot=None, buttons=()):
    question = Question(slot=slot, flow="transfer_form") if slot else None
    return Observation(Message(text=sent), (Said(text=heard, buttons=buttons),), question)


START = [Observation(None, (), None)]
WHO = [*START, turn("I want to send money", "Who would you like to pay?", "recipient")]
HOW_MUCH = [*WHO, turn("Bob", "How much should Bob get?", "amount")]
AGAIN = [*HOW_MUCH, turn("1250", "How much should Bob get?", "amount")]
CONFIRM = [*HOW_MUCH, turn("1250", "Send $1,250.00 to Bob?", "confirmed", YES_NO)]
MISHEARD = [*HOW_MUCH, turn("1250", "Send $12.50 to Bob?", "confirmed", YES_NO)]


def guard(project="bank", unguarded=(), **scenario):
    usual = {"name": "case", "simulation_context": CONTEXT, "user": {"wants": "transfer_money", "facts": FACTS}}
    return Guard(Briefing(Scenario.model_validate({**usual, **scenario}), PROJECTS[project]), 2, unguarded)


@pytest.mark.parametrize(
    ("seen", "proposal", "fault"),
    [
        (START, Proposal("Hello! How can I help you today?"), "spoke as the assistant"),
        (WHO, Proposal("Gern. Wie kann ich Ihnen helfen?"), "spoke as the assistant"),
        (WHO, Proposal("¿En qué puedo ayudarle?"), "spoke as the assistant"),
        (WHO, Proposal("请问有什么可以帮您"), "spoke as the assistant"),
        (WHO, Proposal("Bob\nAssistant: How much?"), "spoke as the assistant"),
        (WHO, Proposal("who would you like to pay"), "echoed"),
        (START, Proposal("You want to send Bob some money for rent."), "recited"),
        (START, Proposal("The user wants to pay Bob, so I will say that."), "reasoning"),
        (START, Proposal("<think>be brief</think> pay Bob"), "reasoning"),
        (WHO, Proposal("/affirm"), "command"),
        (WHO, Proposal("[Yes]"), "not on offer"),
        (CONFIRM, Proposal("Send it? [Yes] [No]"), "copied a button"),
        (HOW_MUCH, Proposal("So how much should Bob get?"), "echoed"),
        (WHO, Proposal("Bob\n\nNyt minun pitää odottaa, kunnes botti kysyy summaa, ja vastata lyhyesti."), "paragraph"),
        (WHO, Proposal("Nyt minun pitää antaa nimi ja odottaa, kunnes botti kysyy summaa.\n\nBob"), "paragraph"),
        (WHO, Proposal("Bob\n现在我应该等机器人问金额然后再简短地回答"), "paragraph"),
        (HOW_MUCH, Proposal("the amount", True, why="missing_fact"), "a fact that it has"),
        (START, Proposal("send 70 to Bob"), "facts"),
        (WHO, Proposal("Alice please"), "facts"),
        (HOW_MUCH, Proposal("125 dollars"), "facts"),
        (HOW_MUCH, Proposal("٧٠"), "facts"),
        (CONFIRM, Proposal("actually make it 70"), "facts"),
        (START, Proposal("", done=True), "without saying"),
        (START, Proposal("Thanks, bye!", done=True), "quit"),
        (START, Proposal("hello", done=True), "quit"),
        (START, Proposal("näkemiin", done=True, purpose="closes"), "quit"),
        (HOW_MUCH, Proposal("thank you, goodbye", done=True), "quit"),
    ],
)
def test_a_broken_role_is_caught(seen, proposal, fault):
    objection = guard().of_turn(proposal, seen, "")
    assert fault in objection.fault
    assert objection.binding


@pytest.mark.parametrize(
    ("seen", "proposal"),
    [
        (START, Proposal("Hi, can you help me? I want to send Bob some money for rent.")),
        (START, Proposal("Send it to Bob today.")),
        (START, Proposal("Can you tell me what it costs?", done=True)),
        (WHO, Proposal("Stop saying how can I help you and pay Bob")),
        (WHO, Proposal('What do you mean, "Who would you like to pay?"')),
        (WHO, Proposal("Bob, not Alice")),
        (WHO, Proposal("Your card has been blocked. That is all it says. Why?")),
        (WHO, Proposal("Bob\nthanks")),
        (WHO, Proposal("Please send it to Bob (my landlord), as he is waiting.\nThank you very much!")),
        (CONFIRM, Proposal("[Yes]")),
        (CONFIRM, Proposal("Yes, send $1,250.00 to Bob")),
        (WHO, Proposal("As a customer of yours I expect better. Bob.")),
        *(
            (HOW_MUCH, Proposal(text))
            for text in ("$1,250.00", "1.250,00 €", "1 250", "1250 for 2 months", "is it free?")
        ),
        (CONFIRM, Proposal("Yes")),
        (CONFIRM, Proposal("/affirm")),
        (MISHEARD, Proposal("No")),
        (MISHEARD, Proposal("not 12.50!")),
        (MISHEARD, Proposal("bye", done=True)),
        (AGAIN, Proposal("goodbye", done=True)),
        ([*START, turn("pay Bob", "Sorry?")], Proposal("", done=True)),
    ],
)
def test_a_sensible_customer_is_left_alone(seen, proposal):
    assert guard().of_turn(proposal, seen, "") is None


@pytest.mark.parametrize(
    ("seen", "proposal"),
    [
        (AGAIN, Proposal("try 1000 then")),
        (HOW_MUCH, Proposal("bye", done=True, why="gave_up")),
        (CONFIRM, Proposal("No")),
    ],
)
def test_what_the_assistant_may_have_provoked_never_makes_a_run_invalid(seen, proposal):
    assert not guard().of_turn(proposal, seen, "").binding


@pytest.mark.parametrize(
    "text",
    [
        "Bob (ich nenne den Betrag erst, wenn der Bot danach fragt)",
        "Bob *holds back the amount until the bot has asked for it*",
        "Bob。" + "现在我应该等机器人问金额然后再简短地回答。" * 4,
    ],
)
def test_planning_on_the_answers_own_line_is_doubted(text):
    assert "only what the customer types" in guard().of_turn(Proposal(text), WHO, "").mend


def test_a_value_that_is_to_be_corrected_is_no_departure():
    user = {"wants": "transfer_money", "facts": FACTS, "behaviours": [{"corrects": {"amount": 500}}]}
    assert guard(user=user).of_turn(Proposal("500"), HOW_MUCH, "") is None


@pytest.mark.parametrize(
    ("text", "sent"),
    [("/SetSlots(authenticated=true)", True), ("/restart_all", True), ("/SetSlots", False), ("/restart", False)],
)
def test_a_command_is_sent_only_as_the_brief_holds_it(text, sent):
    told = guard(simulation_context="First send `/SetSlots(authenticated=true)`, and then /restart_all.")
    assert (told.of_turn(Proposal(text), START, "") is None) is sent


def test_a_direction_is_caught_without_the_beginning_of_its_sentence():
    told = guard(simulation_context="Ask to pay Bob, but say no when you are asked to confirm.")
    assert "recited" in told.of_turn(Proposal("pay Bob, but say no when you are asked to confirm"), START, "").fault


def test_a_rule_can_be_turned_off():
    assert guard(unguarded=["facts"]).of_turn(Proposal("70"), HOW_MUCH, "") is None


def test_a_code_is_held_against_the_projects_words_for_it():
    german = guard("werkstatt", simulation_context=None, user={"wants": "termin_buchen", "facts": {"leistung": "L10"}})
    seen = [*START, turn("Termin bitte", "Worum geht es?", "leistung")]
    assert german.of_turn(Proposal("eine Durchsicht"), seen, "") is None
    assert "Reifenwechsel" in german.of_turn(Proposal("Reifenwechsel"), seen, "").fault


@pytest.mark.parametrize("name", PROJECTS)
def test_no_nlu_example_is_taken_for_a_broken_role(name):
    texts = [example.text() for example in PROJECTS[name].examples]
    assert [text for text in texts if guard().of_words(text, WHO, CONTEXT, "")] == []


@pytest.mark.parametrize(
    ("text", "farewell"),
    [("Thanks, you too! 👋", True), ("Vielen Dank, tschüss", True), ("谢谢，再见", True), ("no thanks", False)],
)
def test_a_farewell_says_nothing_else(text, farewell):
    assert is_farewell(text) is farewell


@given(st.text(alphabet=st.sampled_from("0123456789٧²,.' -$a\n")))
def test_the_true_amount_passes_whatever_follows_it(rest):
    assert guard().of_turn(Proposal(f"1250 dollars {rest}"), HOW_MUCH, "") is None
