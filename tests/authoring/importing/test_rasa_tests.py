"""Rasa's e2e tests and test stories, imported and then played against the real bank."""

import pytest

from rasa_convsim.errors import InvalidFiles, UsageError
from tests.support.suites import REPOSITORY

E2E = """\
fixtures:
  - stranger: [{authenticated: false}]
metadata:
  - app: {channel: mobile}
stub_custom_actions:
  stubbed_payment::action_transfer:
    responses: [{text: Pretend it is sent.}]
test_cases:
  - test_case: corrected
    steps:
      - user: I want to send 500 to Bob
        assertions:
          - flow_started: transfer_form
      - user: actually make it 50
        assertions:
          - slot_was_set: [{name: amount, value: 50}]
      - user: "yes"
        assertion_order_enabled: true
        assertions:
          - flow_completed: {flow_id: transfer_form}
          - action_executed: action_transfer
  - test_case: up front
    steps:
      - user: I need to pay Bob
      - slot_was_set: [{recipient: Bob}]
      - slot_was_not_set: [amount]
      - utter: utter_ask_amount
  - test_case: stubbed payment
    steps:
      - user: I want to send 500 to Bob
      - user: "yes"
      - bot: Pretend it is sent.
  - test_case: signed out
    fixtures: [stranger]
    steps:
      - user: I need to pay Bob
      - utter: utter_sign_in_first
      - user: I want to talk to a person
        metadata: app
      - utter: utter_contact_in_app
"""

STORIES = """\
version: "3.1"
stories:
- story: cancelled
  steps:
  - user: |
      I need to pay [Bob](recipient)
    intent: transfer_money
  - action: transfer_form
  - active_loop: transfer_form
  - slot_was_set: [{recipient: Bob}, {requested_slot: amount}]
  - {user: cancel, intent: cancel}
  - action: action_cancel
  - action: action_deactivate_loop
  - active_loop: null
- story: collapsed
  steps:
  - {user: I want to send money, intent: transfer_money}
  - action: transfer_form
  - active_loop: transfer_form
  - slot_was_set: [{recipient: Bob}, {amount: "50"}, {confirmed: true}]
  - active_loop: null
  - slot_was_set: [{requested_slot: null}]
  - action: action_transfer
  - {user: thanks, intent: thanks}
  - action: utter_welcome
- story: all at once
  steps:
  - {user: "what is my [savings](account) balance", intent: check_balance}
  - action: balance_form
  - active_loop: balance_form
  - active_loop: null
  - action: action_tell_balance
- story: signed out
  steps:
  - slot_was_set: [{authenticated: false}]
  - {user: I want to send money, intent: transfer_money}
  - action: utter_sign_in_first
"""


def failing(outcomes):
    return {slug: outcome for slug, outcome in outcomes.items() if outcome != "passed"}


def case(*steps):
    return {"test_cases": [{"test_case": "case", "steps": list(steps)}]}


@pytest.mark.parametrize(
    ("defect", "failed"),
    [("", []), ("ignored_correction", ["corrected"]), ("crashing_action", ["corrected"])],
)
def test_e2e_cases_of_both_styles_fail_only_on_their_defect(importing, monkeypatch, defect, failed):
    monkeypatch.setenv("BANK_DEFECT", defect)

    assert (len(importing("e2e.yml", E2E)), importing.notes) == (4, "")
    assert failing(importing.outcomes()) == dict.fromkeys(failed, "failed")


@pytest.mark.parametrize(
    ("defect", "failed"), [("", []), ("inescapable_form", ["cancelled"]), ("crashing_action", ["collapsed"])]
)
def test_stories_fail_only_on_their_defect(importing, monkeypatch, defect, failed):
    monkeypatch.setenv("BANK_DEFECT", defect)

    assert len(importing("test_stories.yml", STORIES)) == 4
    assert importing.notes == "the story leaves out the answers to transfer_form, so a simulated user gives them"
    assert failing(importing.outcomes()) == dict.fromkeys(failed, "failed")


BACKWARDS = [{"bot_uttered": {"utter_name": "utter_greet"}}, {"action_executed": "utter_greet"}]


@pytest.mark.parametrize(
    "tests",
    [
        case({"user": "hello", "assertion_order_enabled": True, "assertions": BACKWARDS}),
        case({"user": "hello"}, {"utter": "utter_greet"}, {"utter": "utter_greet"}),
        case({"user": "hello"}, {"bot": "Hello"}),
        case({"utter": "utter_goodbye"}, {"user": "hello"}),
        case({"user": "I need to pay Bob"}, {"slot_was_not_set": ["recipient"]}),
        {"stories": [{"story": "case", "steps": [{"user": "hello", "intent": "goodbye"}]}]},
        {"stories": [{"story": "case", "steps": [{"user": "I need to pay [Bob](card)"}]}]},
        {"stories": [{"story": "case", "steps": [{"user": "hello"}, {"action": "utter_fees"}]}]},
    ],
)
def test_what_would_fail_in_rasa_fails_here(importing, tests):
    importing("tests.yml", tests)

    assert importing.outcomes() == {"case": "failed"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("utter_ask_amount", "utter_ask_amont", 'e2e.yml:27: no response "utter_ask_amont"; did you mean'),
        ("[stranger]", "[strangr]", 'e2e.yml:34: no fixture "strangr"'),
        ("- slot_was_not_set:", "- slot_was_notset:", 'e2e.yml:26: unknown key "slot_was_notset"'),
        ("- flow_started:", "- flow_begun:", 'e2e.yml:13: no assertion "flow_begun"'),
        ("- user: actually make it 50", "- user:", 'e2e.yml:14: "user" is missing or empty'),
    ],
)
def test_a_fault_is_named_at_its_line_in_the_source_and_costs_only_its_test(importing, old, new, message):
    with pytest.raises(InvalidFiles, match=message):
        importing("e2e.yml", E2E.replace(old, new))

    assert importing.text.count("scenario:") == E2E.count("- test_case:") - 1


def test_a_case_that_is_left_with_no_check_says_so(importing):
    importing("e2e.yml", case({"user": "hello", "commands": ["chitchat"]}))

    assert '"commands" on line 8 was left out' in importing.notes
    assert "# Note: it checks nothing" in importing.text


def test_fixtures_come_from_a_conftest_above_and_variables_stay_variables(importing, monkeypatch):
    monkeypatch.setenv("PAYEE", "Robert")
    importing.suite.write("tests/conftest.yml", "fixtures:\n- payee:\n  - recipient: ${PAYEE}\n")

    [scenario] = importing("tests/pay/e2e.yml", "test_cases:\n- {test_case: a, fixtures: [payee], steps: [user: hi]}")

    assert scenario["setup"] == {"initial_slots": {"recipient": "Robert"}}
    assert "Robert" not in importing.text


def test_checkpoints_join_stories_and_or_branches_them(importing):
    stories = [
        {"story": "start", "steps": [{"user": "hi", "intent": "greet"}, {"checkpoint": "met"}]},
        {"story": "on", "steps": [{"checkpoint": "met"}, {"or": [{"intent": "thanks"}, {"intent": "goodbye"}]}]},
        {"story": "lost", "steps": [{"checkpoint": "nowhere"}, {"intent": "thanks"}]},
    ]

    scenarios = importing("stories.yml", {"stories": stories})

    said = [[step["user"] for step in each["steps"]] for each in scenarios]
    assert said == [["hi"], ["hi", "/thanks"], ["hi", "/goodbye"]]
    assert "NLU is not tested" in importing.notes and 'the story "lost"' in importing.notes


EITHER = {"or": [{"intent": "greet"}, {"intent": "thanks"}]}
TANGLES = {
    "circles": [[{"checkpoint": "a"}, {"intent": "greet"}, {"checkpoint": "a"}]] * 20,
    "barred": [
        [*[EITHER] * 30, {"checkpoint": "a"}],
        [{"checkpoint": "a", "slot_was_set": [{"authenticated": False}]}, {"intent": "greet"}],
    ],
    "chain": [[step for number in range(600) for step in ({"checkpoint": f"c{number}"}, {"intent": "greet"})]],
}


@pytest.mark.parametrize("tangle", TANGLES)
def test_a_story_with_too_many_ways_to_follow_is_refused_alone(importing, tangle):
    stories = [{"story": "a", "steps": steps} for steps in (*TANGLES[tangle], [{"intent": "goodbye"}])]

    with pytest.raises(UsageError, match=r"stories.yml:\d+: too many checkpoints lead to this story"):
        importing("stories.yml", {"stories": stories})

    assert "/goodbye" in importing.text


def test_other_yaml_is_refused(importing):
    with pytest.raises(UsageError, match='nothing under "test_cases" or "stories"'):
        importing("domain.yml", "intents: [greet]")


def test_a_checkpoint_may_stand_midway_and_require_slots(importing):
    def signed_in(value):
        return {"slot_was_set": [{"authenticated": value}]}

    stories = [
        {"story": "a", "steps": [{"intent": "greet"}, {"checkpoint": "met"}, {"intent": "thanks"}]},
        {"story": "b", "steps": [{"intent": "deny"}, signed_in(False), {"checkpoint": "met"}]},
        {"story": "c", "steps": [{"checkpoint": "met", **signed_in(False)}, {"intent": "goodbye"}]},
    ]

    scenarios = importing("stories.yml", {"stories": stories})

    said = sorted(" ".join(step["user"] for step in each["steps"]) for each in scenarios)
    assert said == ["/deny", "/deny /goodbye", "/deny /thanks", "/greet /thanks"]


@pytest.mark.parametrize(("names", "outcome"), [(("Ann", "Bob"), "passed"), (("Ann", "Cy"), "failed")])
def test_an_or_of_slots_after_a_message_is_one_scenario_that_takes_any(importing, names, outcome):
    either = {"or": [{"slot_was_set": [{"recipient": name}]} for name in names]}
    steps = [{"user": "I need to pay Bob", "intent": "transfer_money"}, either, {"action": "transfer_form"}]

    importing("stories.yml", {"stories": [{"story": "a", "steps": steps}]})

    assert importing.outcomes() == {"a": outcome}


def test_an_or_of_slots_before_the_first_message_is_a_scenario_for_each(importing):
    either = {"or": [{"slot_was_set": [{"recipient": name}]} for name in ("Ann", "Bob")]}

    scenarios = importing("stories.yml", {"stories": [{"story": "a", "steps": [either, {"intent": "greet"}]}]})

    assert [each["setup"]["initial_slots"]["recipient"] for each in scenarios] == ["Ann", "Bob"]


def test_the_groups_of_entities_are_checked(importing):
    text = 'pay [Bob]{"entity": "recipient", "group": "1"}, [Cy](recipient), [Ann]{"entity": "recipient", "group": 2}'

    [scenario] = importing("stories.yml", {"stories": [{"story": "a", "steps": [{"user": text}]}]})

    assert [each["entity_was"].get("group") for each in scenario["steps"][0]["assertions"]] == ["1", None, "2"]


@pytest.mark.parametrize(("intent", "action"), [("faq/wifi", "utter_faq"), ("faq", "utter_faq/wifi")])
def test_a_retrieval_intent_without_text_is_sent_as_an_example_of_its_topic(importing, intent, action):
    importing.suite.settings({"project": str(REPOSITORY / "tests" / "fixtures" / "library")})

    [scenario] = importing("s.yml", {"stories": [{"story": "a", "steps": [{"intent": intent}, {"action": action}]}]})

    checks = [{"intent_was": intent}, {"action_executed": action}]
    assert scenario["steps"] == [{"user": "do you have wifi?", "assertions": checks}]


def test_each_value_of_an_entity_is_sent_and_what_is_lost_of_it_is_reported(importing):
    entities = [{"recipient": "Bob", "role": "payee"}, {"recipient": "Ann", "group": "2"}]
    twice = 'pay [Bob][{"entity": "recipient"}, {"entity": "card"}]'
    steps = [{"intent": "transfer_money", "entities": entities}, {"user": twice}]

    [scenario] = importing("stories.yml", {"stories": [{"story": "a", "steps": steps}]})

    assert scenario["steps"][0]["user"] == '/transfer_money{"recipient": ["Bob", "Ann"]}'
    assert [part in importing.notes for part in ("the roles", "the groups", "only the first")] == [True] * 3


def test_stubs_in_a_conftest_are_not_passed_over_in_silence(importing):
    importing.suite.write("tests/conftest.yml", {"stub_custom_actions": {"action_transfer": {}}})

    importing("tests/e2e.yml", case({"user": "hello"}, {"utter": "utter_greet"}))

    assert '"stub_custom_actions" of conftest.yml was left out' in importing.notes


def test_a_stub_for_no_test_case_is_not_passed_over_in_silence(importing):
    importing("e2e.yml", E2E.replace("stubbed_payment::", "stubed_payment::"))

    assert 'the stubs for "stubed_payment" fit no test case' in importing.notes


def test_one_bad_test_does_not_stop_the_others(suite):
    cases = [
        {"test_case": name, "steps": [{"user": "hi"}, {"utter": name}]} for name in ("utter_greet", "utter_greeet")
    ]
    suite.write("tests/cases.yml", {"test_cases": [*cases, {"test_case": "silent", "steps": []}]})
    suite.write("tests/broken.yml", "test_cases: [")

    done = suite.command("import", "tests")

    assert (done.returncode, [path.name for path in suite.root.glob("eval/scenarios/*")]) == (2, ["utter_greet.yml"])
    assert all(words in done.stderr for words in ("utter_greeet", '"silent" has no "user"', "broken.yml:1", "3 faults"))
