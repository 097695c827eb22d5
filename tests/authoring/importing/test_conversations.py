"""Saved conversations as scripts and as simulated customers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rasa_convsim.api.importing import ImportOptions, import_scenarios
from rasa_convsim.errors import AssistantUnavailable, InvalidFiles, UsageError
from rasa_convsim.files import read_yaml
from tests.support.events import START, bot, events
from tests.support.suites import Suite

CORRECTED = ["hello", "I want to send 500 to Bob", "what does a transfer cost?", "actually make it 50", "yes"]
CANCELLED = ["I need to pay Bob", "cancel"]


def held(suite, messages, **setup):
    """The tracker of a real conversation with the healthy bank."""
    path = suite.scenario(steps=[{"user": text} for text in messages], setup=setup)
    run = suite.run_one()
    path.unlink()
    return {"sender_id": "one", "events": [dict(event) for event in run.events]}


def user(text, **more):
    return {"event": "user", "text": text, **more}


def tracker(*parts, sender="one"):
    return {"sender_id": sender, "events": events(START, *parts)}


@pytest.mark.parametrize(
    ("messages", "simulate", "defect"),
    [
        (CORRECTED, False, "ignored_correction"),
        (CANCELLED, False, "repeated_question"),
        (CORRECTED, True, "crashing_action"),
        (CANCELLED, True, "inescapable_form"),
    ],
)
def test_a_conversation_passes_again_until_the_assistant_breaks(importing, monkeypatch, messages, simulate, defect):
    [scenario] = importing("tracker.json", held(importing.suite, messages), simulate=simulate)
    assert ("steps" in scenario) != simulate
    assert list(importing.outcomes().values()) == ["passed"]

    monkeypatch.setenv("BANK_DEFECT", defect)

    assert list(importing.outcomes().values()) == ["failed"]


def test_slots_and_metadata_from_before_the_first_message_are_set_up_again(importing):
    setup = {"initial_slots": {"authenticated": False}, "metadata": {"channel": "mobile"}}

    [scenario] = importing(
        "t.json", held(importing.suite, ["I need to pay Bob", "I want to talk to a person"], **setup)
    )

    assert scenario["setup"] == setup
    assert list(importing.outcomes().values()) == ["passed"]


def test_a_refused_value_must_be_refused_again(importing):
    [scenario] = importing("t.json", held(importing.suite, ["I need to pay Bob", "9000"]))

    assert {"slot_is": [{"name": "amount", "value": None}]} in scenario["steps"][1]["assertions"]
    assert list(importing.outcomes().values()) == ["passed"]


def test_the_fact_that_an_unfinished_task_lacks_is_named(importing):
    importing("t.json", held(importing.suite, ["I need to pay Bob"]), simulate=True)

    assert 'transfer_form asked for "amount", which is not among the facts' in importing.notes
    assert list(importing.outcomes().values()) == ["invalid"]


def test_trackers_and_interleaved_events_give_the_same_scenarios(importing):
    trackers = [tracker(user(text), "A:utter_greet B:utter_greet L", sender=text) for text in ("hi", "hello")]
    loose = [
        {**event, "sender_id": each["sender_id"], "timestamp": time}
        for each in trackers
        for time, event in enumerate(each["events"])
    ]
    loose.sort(key=lambda event: -event["timestamp"])

    listed = importing("a.json", trackers)

    assert listed[0]["steps"] == [{"user": "hi", "assertions": [{"bot_uttered": {"utter_name": "utter_greet"}}]}]
    assert importing("b.jsonl", "\n\n".join(map(json.dumps, trackers))) == listed
    assert importing("c.jsonl", "\n".join(map(json.dumps, loose))) == listed


PRIVATE = tracker(
    user("I am Jo@Mail.com, card 4111 1111 1111 1111", metadata={"from": "+1 415 867 5309", "auth_token": "s3cret"}),
    'card="4111111111111111" recipient="jo@mail.com" A:utter_greet B:utter_greet L',
    sender="14158675309",
)


def test_personal_data_is_replaced_alike_in_messages_expectations_metadata_and_names(importing):
    [scenario] = importing("t.json", PRIVATE)

    [step] = scenario["steps"]
    card = step["user"].partition("card ")[2].replace(" ", "")
    assert step["assertions"][1:] == [
        {"slot_is": [{"name": "card", "value": card}]},
        {"slot_is": [{"name": "recipient", "value": "user1@example.com"}]},
    ]
    assert scenario["setup"] == {"metadata": {"from": "+1 415 555 0100"}}
    everything = (importing.text + importing.result.model_dump_json()).lower()
    assert [
        part
        for part in ("mail.com", "mail_com", "11111111", "1111 1111", "1111_1111", "5309", "s3cret")
        if part in everything
    ] == []
    assert importing.result.replaced == {"emails": 1, "phones": 1, "cards": 1}


def test_personal_data_is_kept_on_request(importing):
    [scenario] = importing("t.json", PRIVATE, keep_personal_data=True)

    assert scenario["steps"][0]["user"] == "I am Jo@Mail.com, card 4111 1111 1111 1111"


@pytest.mark.parametrize("simulate", [False, True])
def test_secrets_and_a_personal_file_name_reach_no_file(importing, monkeypatch, simulate):
    monkeypatch.setenv("SHOP_API_KEY", "hush-of-the-environment")
    metadata = {"headers": [{"Authorization": "hush"}], "access_key": "hush-1234", "at": "https://h/?token=hush-5678"}
    said = user("hush-of-the-environment and hush-hunter2", metadata=metadata)
    saved = tracker(said, 'password="hush-hunter2" A:utter_greet B:utter_greet L')

    importing("hush@mail.com.json", saved, simulate=simulate)

    assert "hush" not in importing.text + importing.result.model_dump_json()
    assert '"${SHOP_API_KEY}", "${password}"' in importing.notes


def test_a_file_that_is_named_for_its_sender_has_the_same_stand_in(importing):
    importing("14158675309.json", PRIVATE)

    assert importing.result.scenarios[0].source == "14155550100.json, conversation 14155550100"


def test_short_secrets_reach_no_file(importing, monkeypatch):
    monkeypatch.setenv("DB_PWD", "zq-71")
    monkeypatch.setenv("OTHER_PASSWORD", "then")
    said = user("zq-71 and then quokka", metadata={"at": "https://tk9z@h/"})

    importing("t.json", tracker(said, 'password="quokka" A:utter_greet B:utter_greet L'))

    assert "${DB_PWD} and then ${password}" in importing.text
    assert [secret for secret in ("zq-71", "quokka", "tk9z") if secret in importing.text] == []


def test_a_password_that_reached_no_slot_is_pointed_out(importing):
    saved = tracker(user("log in"), "A:login loop:login rs=password B:utter_ask_password L", user("abc"), "L")

    importing("t.json", saved)

    assert 'turn 2 answers the question for "password"' in importing.notes


def test_what_varies_or_is_gone_is_not_expected_and_is_reported(importing):
    saved = tracker(user("go"), 'A:action_gone card="REF-8812"', bot("It is 9:41"), "L", user(None), "L")

    [scenario] = importing("t.json", saved)

    assert scenario["steps"] == [{"user": "go", "assertions": [{"slot_was_set": [{"name": "card"}]}]}]
    for note in ('no action "action_gone"', 'any value will do for "card"', "wording is not", "turn 2 was left out"):
        assert note in importing.notes


def test_an_expired_session_begins_again_at_the_same_place(importing):
    first, second = (held(importing.suite, [text])["events"] for text in ("I need to pay Bob", "yes"))

    [scenario] = importing("t.json", {"events": first + second})

    assert [step["user"] for step in scenario["steps"]] == ["I need to pay Bob", "/session_start", "yes"]
    assert list(importing.outcomes().values()) == ["passed"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"sender_id": "two", "events": [', "t.jsonl:2: not valid JSON"),
        ('{"sender_id": "two"}', "t.jsonl:2: this is neither an event nor a tracker"),
        ('{"events": [{"event": "user", "parse_data": 3}]}', "t.jsonl:2: an event of this conversation is not shaped"),
    ],
)
def test_a_bad_line_is_named(importing, second, message):
    good = json.dumps(tracker(user("hi")))

    with pytest.raises(InvalidFiles, match=message):
        importing("t.jsonl", f"{good}\n{second}\n{good}\n")

    assert importing.text.count("scenario:") == (2 if "an event of" in message else 0)


@pytest.mark.parametrize("simulate", [False, True])
def test_a_real_mantle_conversation_expects_its_skill_and_its_tool(samples, tmp_path, monkeypatch, simulate):
    monkeypatch.chdir(tmp_path)

    [written] = import_scenarios(ImportOptions(files=[samples / "trackers"], simulate=simulate)).scenarios

    text = (tmp_path / written.file).read_text()
    assert text.count("action_executed: check_transfer_status") == 1 and ": transfer_status\n" in text


@pytest.fixture
def server():
    """Answers as Rasa's tracker API does, with one conversation behind a token."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            known = self.path.startswith("/conversations/a%2Fb/tracker?include_events=ALL")
            self.send_response(200 if "token=open-sesame" in self.path else 401)
            self.end_headers()
            self.wfile.write(json.dumps(tracker(user("hi"), "B:utter_greet") if known else tracker()).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_conversation_is_fetched_by_its_id(importing, server):
    with pytest.raises(AssistantUnavailable, match="wants credentials"):
        import_scenarios(ImportOptions(conversations=["a/b"], url=server))
    with pytest.raises(UsageError, match='no message in a conversation "c"'):
        import_scenarios(ImportOptions(conversations=["a/b", "c"], url=server, token="open-sesame"))
    assert importing.text == ""

    import_scenarios(ImportOptions(conversations=["a/b"], url=server, token="open-sesame"))

    assert "utter_name: utter_greet" in importing.text and "open-sesame" not in importing.text


@pytest.fixture
def hotel(tmp_path, monkeypatch):
    """Imports a tracker as a simulated customer of a project with questions outside its forms."""

    texts = {"hello": "Hello.", "ask_day": "Which day?", "sunny": "Sun.", "ask_sure": "Book it?", "booked": "Booked."}
    texts |= {"ask_password": "Your password?", "ask_name": "Your name?", "ask_town": "Your town?"}
    slots = {name: {"mappings": [{"type": "from_text"}]} for name in ("name", "town")}
    domain = {
        "intents": ["greet", "weather", "book", "inform", "affirm"],
        "slots": slots,
        "forms": {"room_form": {"required_slots": ["name"]}, "town_form": {"required_slots": ["town"]}},
        "responses": {f"utter_{name}": [{"text": text}] for name, text in texts.items()},
    }
    rows = [
        ["weather", "utter_ask_day", "inform", "utter_sunny"],
        ["book", "room_form", "utter_ask_sure", "affirm", "utter_booked"],
        ["book", "room_form", "utter_ask_password", "inform", "utter_booked"],
        ["book", "room_form", "town_form"],
    ]
    steps = [[{"intent" if name in domain["intents"] else "action": name} for name in row] for row in rows]
    suite = Suite(tmp_path, tmp_path)
    suite.write("domain.yml", domain)
    suite.write("data/stories.yml", {"stories": [{"story": "any", "steps": each} for each in steps]})
    monkeypatch.chdir(tmp_path)

    def imported(*turns):
        parts = [
            part for text, intent, rest in turns for part in (user(text, parse_data={"intent": {"name": intent}}), rest)
        ]
        [made] = import_scenarios(
            ImportOptions(files=[suite.write("t.json", tracker(*parts))], simulate=True)
        ).scenarios
        return read_yaml(tmp_path / made.file).data["scenario"], " ".join(made.notes)

    return imported


def said(name):
    return f"A:utter_{name} B:utter_{name} L"


BOOK = ("a room", "book", "A:room_form loop:room_form rs=name B:utter_ask_name L")
NAMED = 'name="Kim" A:room_form name="Kim" rs=null loop:null'


def test_what_was_said_before_a_request_without_a_form_is_scripted(hotel):
    turns = ("hi", "greet", said("hello")), ("rain?", "weather", said("ask_day")), ("today", "inform", said("sunny"))

    scenario, _ = hotel(*turns)

    assert scenario["steps"][0] == {"user": "hi"}
    assert scenario["user"] == {"opening": "rain?", "answers": {"utter_ask_day": "today"}}


def test_the_reply_to_an_answer_after_a_form_is_expected(hotel):
    scenario, _ = hotel(BOOK, ("Kim", "inform", f"{NAMED} {said('ask_sure')}"), ("yes", "affirm", said("booked")))

    assert {"bot_uttered": {"utter_name": "utter_booked"}} in scenario["goals"]["assertions"]


def test_a_password_that_is_asked_for_after_a_form_is_not_kept(hotel):
    scenario, _ = hotel(BOOK, ("Kim", "inform", f"{NAMED} {said('ask_password')}"), ("hush", "inform", said("booked")))

    assert "hush" not in str(scenario)


def test_a_chained_form_gets_its_fact_or_that_is_named_as_lacking(hotel):
    begun = BOOK, ("Kim", "inform", f"{NAMED} A:town_form loop:town_form rs=town B:utter_ask_town L")

    _, notes = hotel(*begun)
    scenario, _ = hotel(*begun, ("Oslo", "inform", 'town="Oslo" A:town_form town="Oslo" rs=null loop:null L'))

    assert 'town_form asked for "town"' in notes
    assert scenario["user"]["facts"] == {"name": "Kim", "town": "Oslo"}
