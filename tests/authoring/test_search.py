"""Values that one task shows are tried in the others."""

import asyncio

import pytest

from rasa_convsim.authoring.search import _was_misplaced, find_ways, searches_for
from rasa_convsim.authoring.traces import Exchange, Trace
from rasa_convsim.project import Project
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users.acts import Act
from tests.support.events import bot, conversation, user
from tests.support.leisure import SOURCE


class Centre:
    """Logs in one member, whose number only a complaint names, in a turn that a fallback undoes."""

    seed = 0

    async def follow(self, guide):
        events, trace = [], Trace((), conversation().turns, 0)
        while act := guide(trace):
            events += self.reply(act)
            turn = conversation(*events).turns[-1].model_copy(update={"user": act.message})
            trace = Trace((*trace.acts, act), (*trace.turns, turn), 0)
        return trace

    def reply(self, act):
        if act.intent == "moan":
            return [user("moan"), 'A:action_file member_no="M9001"', bot("Sorry, M9001."), "rewind L"]
        if act.intent == "login":
            return [user("login"), "A:login_form loop:login_form rs=member_no B:utter_ask_member_no L"]
        if act.value == "M9001":
            return [user("give_info"), 'A:login_form member_no="M9001" rs=null loop:null B:utter_logged_in L']
        return [user("give_info"), "A:login_form member_no=null", bot("That is invalid."), "B:utter_ask_member_no L"]


def test_a_value_that_another_task_names_later_finishes_a_task():
    searches = {each.task.name: each for each in searches_for(Centre(), Project.read(SOURCE), Exploring())}
    login, complaint = searches["login_form"], searches["complaint_form"]
    asyncio.run(login.set_out())
    assert not login.outcome.finished

    asyncio.run(find_ways([login, complaint]))

    assert login.outcome.finished


@pytest.mark.parametrize(("events", "is_ours"), [("a=7 A:F a=null", True), ("b=7 A:F b=null a=null", False)])
def test_a_form_that_forgets_a_value_is_not_excused_as_a_mistake_of_nlu(events, is_ours):
    *_, before, turn = conversation(f"U A:F loop:F rs=a B L U a=1 A:F a=1 rs=b B L U {events} rs=a B L").turns

    assert _was_misplaced(Exchange(before, Act("7", "answers"), turn)) is is_ours
