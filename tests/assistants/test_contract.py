"""One contract, in process, through a host and on a real server; then what is special to each."""

import logging
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from uuid import uuid4

import jwt
import pytest

from rasa_convsim.assistants import Server
from rasa_convsim.errors import AssistantUnavailable
from tests.assistants.child import Child, note, story
from tests.assistants.processes import ends
from tests.assistants.servers import JWT_SECRET, TOKEN, rasa_servers, wait_until_up
from tests.assistants.services import refusing, serving

STUB = {"events": [{"event": "slot", "name": "note", "value": "stubbed"}], "responses": [{"text": "Done"}]}


@pytest.fixture(scope="module")
def remote(first, duckling, tmp_path_factory):
    """A host and the two servers, started side by side on a copy of the shop."""
    scratch = tmp_path_factory.mktemp("remote").resolve()
    root = shutil.copytree(first.folder / "trained", scratch / "shop")
    host, client = Child(), Child()
    with rasa_servers(root, scratch, RASA_DUCKLING_HTTP_URL=duckling) as (url, actions):
        try:
            hosted = host.connect(root, variables={"RASA_DUCKLING_HTTP_URL": duckling, "SHOP_BACKEND": "sandbox"})
            wait_until_up(url, actions)
            served = client.connect(scratch, server=Server(url, token=TOKEN))
            yield SimpleNamespace(**locals())
        finally:
            host.disconnect()
            client.disconnect()


@pytest.fixture(params=["in process", "host", "server"])
def assistant(request):
    if request.param == "in process":
        return request.getfixturevalue("shop")
    remote = request.getfixturevalue("remote")
    return remote.host if request.param == "host" else remote.client


@pytest.fixture(params=["in process", "host"])
def driven(request):
    return request.getfixturevalue("shop") if request.param == "in process" else request.getfixturevalue("remote").host


@pytest.fixture
def name():
    return uuid4().hex


def test_opening_starts_the_session_once_and_then_sets_the_slots(assistant, name):
    opened = assistant.open(name, slots={"size": "M"})

    assert story(opened) == ["action_session_start", "session_started", "action_listen", "size=M"]
    assert "bot: Which colour?" in story(assistant.send(name, "buy a shirt"))


def test_an_action_that_sets_no_such_slot_has_crashed(assistant):
    [crash] = assistant.ask("/do", action_do="unknown_slot").crashes

    assert (crash.action, crash.error) == ("action_do", 'it sets the slot "noet", which is not in the domain')


def test_actions_see_the_chosen_channel_and_no_trace_of_the_choice(assistant):
    reply = assistant.ask("/do", action_do="look_around", convsim_channel="telegram")

    assert note(reply)["channel"] == "telegram"
    assert "convsim_channel" not in reply.events[0]["metadata"]


def test_a_server_cannot_give_a_channels_own_responses(remote, name):
    assert 'never with those for "slack"' in remote.client.open(name, metadata={"convsim_channel": "slack"}).outage


def test_the_session_starts_with_the_metadata(assistant, name):
    assert note(assistant.open(name, metadata={"action_session_start": "price"})) == 9.5


def test_a_message_carries_its_metadata_over_the_rest_channel(assistant):
    assert note(assistant.ask("/do", action_do="look_around"))["channel"] == "rest"


def test_each_reply_holds_only_its_own_events_even_across_a_restart(assistant, name):
    assistant.ask("hello", name)

    replies = [story(assistant.send(name, text)) for text in ("/restart", "/do", "/do")]

    assert replies[0][:3] == ["user: /restart", "action_restart", "restart"]
    assert replies[1:] == [["user: /do", "action_do", "action_listen"]] * 2


def test_conversations_at_once_stay_apart(assistant, name):
    def order(size):
        assistant.open(name + size, slots={"size": size})
        assistant.send(name + size, "buy a shirt")
        return story(assistant.send(name + size, '/order{"colour": "rot ✓"}'))[-2]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(order, "SMLX")) == [f"bot: One rot ✓ shirt in {size}" for size in "SMLX"]


def test_initial_slots_outlive_a_rewound_first_message_and_are_not_reported_twice(assistant, name):
    assistant.open(name, slots={"size": "M"})
    for _ in range(2):
        assert "rewind" in story(assistant.send(name, "/do", action_do="reject"))

    asked = story(assistant.send(name, "buy a shirt"))

    assert (asked[0], asked[-2]) == ("user: buy a shirt", "bot: Which colour?")


def test_an_unknown_slot_or_conversation_is_an_outage(assistant, name):
    assert 'no slot "sise"' in assistant.open(name, slots={"sise": "M"}).outage
    assistant.close(name)
    assert "is open" in assistant.send(name, "hello").outage


def test_all_ways_name_the_same_model(first, remote):
    ways = (first.identity, remote.hosted, remote.served)

    assert len({(way.model, way.model_id, way.rasa_version, way.engine) for way in ways}) == 1
    assert first.identity.code_hash == remote.hosted.code_hash is not None
    assert [way.url for way in ways] == [None, None, remote.url]
    assert "size" in remote.served.domain["slots"]
    assert "hides crashes" in remote.served.warnings[0]
    assert first.identity.uses_llm is False  # Although the shop has a custom component.


def test_a_crash_comes_with_its_place(driven):
    (crash,) = driven.ask("/do", action_do="fail").crashes

    assert (crash.action, crash.kind, "actions/deeds.py" in crash.traceback) == ("action_do", "raised", True)


def test_a_stub_answers_in_its_own_conversation_only(driven, name):
    driven.open(name, stubs={"action_do": STUB})

    assert note(driven.ask("/do", action_do="price")) == 9.5
    for _ in range(2):
        stubbed = driven.send(name, "/do", action_do="fail")
        assert (note(stubbed), "bot: Done" in story(stubbed)) == ("stubbed", True)


@pytest.mark.parametrize(("times", "worked"), [(None, [False, False]), (1, [False, True])])
def test_a_failure_that_was_asked_for_is_no_crash(driven, name, times, worked):
    driven.open(name, failing={"action_do": times})

    assert note(driven.ask("/do", action_do="price")) == 9.5
    replies = [driven.send(name, "/do", action_do="price") for _ in range(2)]

    assert {(reply.crashes, reply.outage) for reply in replies} == {((), None)}
    assert ["note=9.5" in story(reply) for reply in replies] == worked


def test_a_stub_that_cannot_work_is_not_held_against_the_assistant(driven, name):
    assert 'no custom action "utter_greet"' in driven.open(name + "a", stubs={"utter_greet": STUB}).outage

    driven.open(name, stubs={"action_do": {"events": [{"event": "teleport"}], "responses": []}})
    reply = driven.send(name, "/do")

    assert (reply.crashes, "cannot use the stub of action_do" in reply.outage) == ((), True)


def test_with_stubs_only_no_real_action_runs(child, root, name):
    child.connect(root, stubs_only=True)
    child.open(name, stubs={"action_session_start": {"events": [{"event": "action", "name": "action_listen"}]}})

    reply = child.send(name, "/do", action_do="price")

    assert "action_do has no stub" in reply.outage
    assert "note=9.5" not in story(reply)


def test_actions_can_run_on_an_action_server(child, root, remote, name):
    assert child.connect(root, actions_url=f"{remote.actions}/webhook").code_hash is None

    assert note(child.ask("/do", action_do="price")) == 9.5
    assert [crash.kind for crash in child.ask("/do", action_do="fail").crashes] == ["raised"]
    assert [crash.kind for crash in child.ask("/ghost").crashes] == ["missing"]
    assert "action_execution_rejected" in story(child.ask("/do", action_do="reject"))
    child.open(name, stubs={"action_do": STUB})
    assert note(child.send(name, "/do")) == "stubbed"


@pytest.mark.parametrize("server", [refusing, lambda: serving("{}", 404), lambda: serving("{}", 503)])
def test_an_action_server_that_is_down_or_misnamed_is_an_outage(child, root, name, server):
    with server() as url:
        child.connect(root, actions_url=f"{url}/webhook?token={TOKEN}")
        reply = child.open(name)

    assert (reply.crashes, "--actions" in reply.outage, TOKEN in reply.outage) == ((), True, False)


def test_a_server_refuses_stubs_rather_than_run_the_real_action(remote, name):
    for start in ({"stubs": {"action_do": STUB}}, {"failing": {"action_do": None}}):
        assert "calls its own actions" in remote.client.open(name, **start).outage


def test_a_server_takes_a_jwt_or_its_secret_and_no_token_is_logged(remote, caplog):
    caplog.set_level(logging.INFO)
    admin = jwt.encode({"user": {"username": "ci", "role": "admin"}}, JWT_SECRET)
    client = Child()
    for credentials in ({"jwt": admin}, {"jwt_secret": JWT_SECRET}, {"token": TOKEN}):
        client.connect(remote.scratch, server=Server(remote.url, **credentials))
        assert "utter_greet" in story(client.ask("hello"))
        client.disconnect()
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("credentials", "advice"),
    [
        ({}, "wants credentials"),
        ({"token": "mistaken"}, "refused the token"),
        ({"jwt_secret": "mistaken" * 4}, "refused the JWT"),
        ({"jwt": jwt.encode({"user": {"username": "ci", "role": "user"}}, JWT_SECRET)}, 'the role "admin"'),
    ],
)
def test_wrong_credentials_get_their_own_advice(remote, credentials, advice):
    with pytest.raises(AssistantUnavailable, match=advice) as caught:
        Child().connect(remote.scratch, server=Server(remote.url, **credentials))
    assert "mistaken" not in str(caught.value)


def test_a_host_has_the_actions_environment_and_we_do_not(remote):
    seen = note(remote.host.ask("/do", action_do="describe_process"))

    assert (seen["backend"], os.environ.get("SHOP_BACKEND")) == ("sandbox", None)


def test_what_an_action_prints_or_reads_cannot_touch_the_channel(remote):
    assert note(remote.host.ask("/do", action_do="shout")) == ""
    assert note(remote.host.ask("/do", action_do="price")) == 9.5


# Last, because it ends the host that the module shares.
def test_a_dead_host_is_an_outage_with_its_last_output_and_leaves_nothing_behind(remote, name):
    reply = remote.host.ask("/do", action_do="die")

    assert (reply.crashes, "ended with exit status 7" in reply.outage) == ((), True)
    assert ends(int(re.search(r"left (\d+) behind", reply.outage)[1]))
    assert remote.host.open(name).outage is None, "a new host takes the later conversations"
