"""Verdicts on events in Rasa Pro's shapes, which were written from its source. No engine made them."""

import json

import pytest
from click.testing import CliRunner

import rasa_convsim
from rasa_convsim.api.check import CheckOptions, check
from rasa_convsim.api.validate import validate
from rasa_convsim.cli import main
from rasa_convsim.conversation import Question
from rasa_convsim.errors import InvalidFiles, UsageError
from tests.assistants.test_servers import TRACKER, pro, standing_in
from tests.checks.test_engines import flow, memory, skill
from tests.project.test_pro_projects import CALM, MANTLE, read
from tests.support.events import START, bot, conversation, events
from tests.support.suites import Suite, runs_of

NOTHING_FREE = {"bot_did_not_utter": {"text_matches": "free"}}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Suite(tmp_path, tmp_path)


def checked(suite, script, *assertions, strict=True):
    suite.scenario(simulation_context="Ask", goals={"assertions": assertions or [NOTHING_FREE]})
    tracker = suite.write("tracker.json", events(START, *script))
    [run] = runs_of(check(CheckOptions(scenario="case", tracker=tracker, strict=strict)))
    return run


def failed_action(name, message):
    return {
        "event": "action",
        "name": name,
        "metadata": {"execution_success": False, "execution_error_message": message},
    }


def commanded(error_type):
    return {
        "event": "user",
        "text": "hello",
        "parse_data": {"commands": [{"command": "error", "error_type": error_type}]},
    }


def internal_error(**context):
    return flow("started", "pattern_internal_error", metadata=context)


def called(result, name="make_label", source="local", **metadata):
    """As Mantle records a call."""
    error = result.get("error")
    call = {"tool_name": name, "source": source, "result": json.dumps(result), "metadata": metadata}
    return {"event": "tool_executed", **call, "is_error": bool(error), "error_message": error}


def calm_called(name="find", **keys):
    """As CALM does."""
    return {"event": "mcp_tool_executed", "tool_name": name, "metadata": {"agent_id": "courier"}, **keys}


def mcp_failed(message, name="find"):
    return calm_called(name, is_error=True, error_message=message)


MODEL_ERROR = bot("Sorry", "utter_model_call_error")
ROUNDS = [called({"ok": True}, tool_batch_id=f"{number}-a") for number in range(20)]
TURNS = {
    "action server down": ("error", "U", failed_action("pay", "Couldn't connect to the server at 'http://u:pw@a")),
    "action raised": ("failed", "U", failed_action("pay", "Failed to execute custom action 'pay'"), internal_error()),
    "rephraser down": ("error", "U", failed_action("utter_hi", "ProviderClientAPIException: 429"), internal_error()),
    "generator down": ("error", commanded("rasa_internal_error_default"), internal_error()),
    "message too long": ("passed", commanded("rasa_internal_error_user_input_too_long"), internal_error()),
    "search down": ("error", "U", internal_error(error_type="rasa_internal_error_default", info={})),
    "sub-agent down": ("error", "U", internal_error(info={"error_source": "agent", "agent_name": "courier"})),
    "call hook raised": ("failed", "U", internal_error(info={"error_source": "pre_call_hook", "pre_call_hook": "h"})),
    "MCP server down": ("error", "U", mcp_failed("Cannot connect to MCP server 'post'."), internal_error()),
    "MCP tool failed": ("failed", "U", mcp_failed("Tool 'find' execution failed: no such id."), internal_error()),
    "Mantle's LLM down": ("error", "U", MODEL_ERROR),
    "LLM down after calls": ("error", "U", *ROUNDS[:19], ROUNDS[0], MODEL_ERROR),
    "iteration limit": ("failed", "U", *ROUNDS, MODEL_ERROR),
    "tool raised": ("failed", "U", called({"error": "'iban'"})),
    "tool raised with no text": ("failed", "U", called({"error": ""})),
    "tool said no": ("passed", "U", called({"ok": False, "error": "no_such_parcel"})),
    "tool said no by a code": ("passed", "U", called({"error": "not_found"})),
    "tool listed objections": ("passed", "U", {**called({"errors": ["too heavy"]}), "is_error": True}),
    "tool raised like a refusal": ("failed", "U", called({"error": "Account 'a1' is disabled."})),
    "validator rejected": ("passed", "U", called({"error": "That is too heavy."}, "run_after_setting_weight")),
    "LLM down after validators": ("error", "U", *[called({}, "run_after_setting_a")] * 20, MODEL_ERROR),
    "sub-agent's tool said no": ("passed", "U", calm_called(result='{"error": "No such parcel"}', is_error=False)),
    "MCP tool named as Mantle's": ("failed", "U", mcp_failed("No such id.", "cancel"), internal_error()),
    "misused own tool": ("passed", "U", called({"error": "No fields provided to set_fields."}, "set_fields")),
    "Mantle's search down": ("error", "U", called({"error": "No index"}, "search_knowledge")),
    "Mantle's MCP error": ("error", "U", called({"error": "Tool 'a' encountered an error."}, "a", "mcp")),
    "tool hook raised": ("failed", "U", bot("Sorry", "utter_tool_call_hook_error")),
    "model hook raised": ("failed", "U", bot("Sorry", "utter_model_request_hook_error")),
    "event without its key": ("error", "U", {"event": "tool_executed", "name": "pay"}),
    "unknown event": ("error", "U", {"event": "tool_ran", "tool_name": "pay"}),
}


@pytest.mark.parametrize("case", TURNS)
def test_a_tracker_and_a_server_blame_the_same_party(here, case):
    outcome, *script = TURNS[case]
    saved = checked(here, (*script, "B"))
    here.scenario(steps=[{"user": "hello"}], goals={"assertions": [NOTHING_FREE]})
    told = [{**event, "timestamp": place} for place, event in enumerate(events(START, *script, "B"))]
    answers = pro()
    with standing_in(answers) as (url, messages):
        answers[TRACKER] = (200, lambda *_: {"events": told if messages[1:] else told[:3]})
        live = here.run_one(url=url, strict=True)

    assert (saved.outcome, live.outcome) == (outcome, outcome)
    assert all(each.is_crash for each in (*saved.failures, *live.failures))
    assert "pw@" not in str(saved.reason)


def test_an_outage_fails_no_expectation_and_excuses_no_earlier_violation(here):
    assert checked(here, ("U", MODEL_ERROR), {"skill_activated": "returns"}).outcome == "error"
    assert checked(here, (MODEL_ERROR, "U B"), {"slot_is": {"name": "a", "value": 1}}).outcome == "error"
    assert checked(here, ("U", bot("It is free"), "U", MODEL_ERROR)).outcome == "failed"


def test_an_error_that_the_scenario_expects_is_no_crash(here):
    expected = {"sequencing": [{"tool_executed": {"tool_name": "make_label", "is_error": True}}]}

    assert checked(here, ("U", called({"error": "no paper"}), "B"), expected).outcome == "passed"
    assert checked(here, ("U", called({"error": "no paper"}), MODEL_ERROR), expected).outcome == "error"


def test_an_unknown_event_is_named_in_a_warning(here):
    run = checked(here, ("U tool_ran B",), strict=False)

    assert (run.outcome, ['"tool_ran"' in each.message for each in run.warnings]) == ("passed", [True])


@pytest.mark.parametrize(
    ("result", "ran"),
    [
        ({"status": "awaiting_confirmation", "message": "Print it?"}, False),
        ({"status": "declined", "message": "User declined confirmation for tool 'make_label'; ..."}, False),
        ({"error": "Tool 'make_label' gating condition not met for the current skill state."}, False),
        ({"error": "Unknown tool 'make_label' — no handler registered."}, False),
        ({"error": "Invalid tool arguments: ...", "retryable": True, "code": "invalid_arguments"}, False),
        ({"status": "declined", "message": "The card was declined"}, True),
        ({"status": "awaiting_confirmation", "reference": "A7"}, True),
    ],
)
def test_a_tool_that_was_held_has_not_run(here, result, ran):
    keys = ("tool_executed", "action_executed", "tool_not_executed", "action_not_executed")
    run = checked(here, ("U", called(result), "B"), *({key: "make_label"} for key in keys))

    assert [each.status == "holds" for each in run.checks if each.kind == "assertion"] == [ran, ran, not ran, not ran]
    assert not any(each.is_crash for each in run.failures)


def test_a_tool_has_run_once_it_is_confirmed_and_whatever_calms_tool_answers(here):
    waits, never = {"status": "awaiting_confirmation", "message": "Print it?"}, {"tool_not_executed": "make_label"}
    confirmed = (called({"ok": True}), called({"ok": True}, "resolve_tool_confirmation"))

    assert checked(here, ("U", called(waits), "B U", *confirmed, "B"), never).outcome == "failed"
    assert checked(here, ("U", calm_called("make_label", result=json.dumps(waits)), "B"), never).outcome == "failed"


@pytest.mark.parametrize("key", ["memory_was_set", "slot_was_set"])
def test_each_write_of_memory_counts_in_a_sequence(here, key):
    write, twice = memory("returns.reason", "small"), {"sequencing": [{key: "returns.reason"}] * 2}

    assert checked(here, ("U", skill("activated"), *write, *write, "B"), twice).outcome == "passed"
    assert checked(here, ("U", skill("activated"), *write, "B"), twice).outcome == "failed"


def test_memory_without_its_scope_is_refused_or_still_forbidden(here):
    script, bare = ("U", *memory("project.tier", "gold"), "B"), {"memory_was_not_set": "tier"}
    assert checked(here, script, bare).outcome == "failed"

    read(here.root, MANTLE)
    with pytest.raises(InvalidFiles, match=r'write "project\.tier"'):
        checked(here, script, bare)
    here.scenario(simulation_context="Ask", setup={"initial_slots": {"id": "seed", "tier": "gold"}})
    with pytest.raises(InvalidFiles, match=r'^[^\n]*"tier" is no seed[^\n]*$'):
        validate()


@pytest.mark.parametrize("name", ["tier", "project.tier"])
def test_memory_that_took_a_value_has_not_refused_it_and_is_not_empty(here, name):
    asked = ("U B:utter_ask_tier", {"event": "user", "text": "gold"})
    took, refused = (*asked, *memory("project.tier", "gold"), "B"), {"value_refused": {"name": name, "value": "gold"}}

    assert checked(here, took, refused).outcome == "failed"
    assert checked(here, took, {"slot_is": {"name": name, "value": None}}).outcome == "failed"
    assert checked(here, (*asked, "B:utter_ask_tier"), refused).outcome == "passed"


def test_a_name_that_may_be_rasas_is_doubted_until_it_is_seen(here):
    read(here.root, CALM)
    never = {"action_not_executed": "action_of_next_year"}

    assert [each.check for each in checked(here, ("U B",), never, strict=False).warnings] == ["names"]
    assert checked(here, ("U B",), never).outcome == "invalid"
    assert "action_of_next_year" in validate().warnings[0]
    assert checked(here, ("U A:action_of_next_year B",), {"action_executed": "action_of_next_year"}).warnings == ()


@pytest.mark.parametrize("settings", [{"actions": "stubs"}, {"stub_custom_actions": {"make_label": {}}}])
def test_mantles_tools_cannot_be_stubbed(here, settings):
    read(here.root, MANTLE)
    here.settings(settings)
    here.scenario(steps=[{"user": "hello"}])

    with pytest.raises(UsageError, match="each would really run"):
        rasa_convsim.run(rasa_convsim.Options())


def test_init_leaves_out_the_engines_skills_and_promises_no_stubs(here):
    managed = "---\nrouting: {engine_managed: true}\n---\nWelcome."
    read(here.root, {**MANTLE, "skills/builtin_completed/skill.md": "Ask.", "skills/welcome/skill.md": managed})
    (here.root / "eval/conftest.yml").unlink()

    said = CliRunner().invoke(main, ["init"]).stdout

    assert {path.stem.partition("_")[0] for path in here.root.glob("eval/*/*.yml")} == {"returns"}
    assert all(words in said for words in ("make_label", "cannot be stubbed", "telemetry"))
    assert "--actions" not in said
    assert "stub" not in (here.root / "eval/conftest.yml").read_text()


def asks(slot):
    return flow("started", "pattern_collect_information", metadata={"collect": slot})


FILLED = flow("completed", "pattern_collect_information")
IN_A_CALL = ("U", flow("started"), flow("started", "address", metadata={"frame_type": "call"}), asks("town"), "B")
ASIDE = ("U", flow("interrupted"), flow("started", "pay"), asks("sum"), "B")


@pytest.mark.parametrize("ending", [(), (flow("cancelled", "pay"),)], ids=["finished", "cancelled"])
def test_a_called_flows_question_is_open_again_after_a_digression(ending):
    seen = conversation(*IN_A_CALL, *ASIDE, "U", *ending, FILLED, flow("completed", "pay"), flow("resumed"), "B")

    assert seen.turns[-1].question == seen.turns[1].question == Question(slot="town", flow="address")


def test_cancelling_a_resumed_flow_leaves_the_others_question_open():
    back = ("U", flow("resumed"), flow("interrupted", "pay"), "B")
    ends = (flow("cancelled", "address"), FILLED, flow("completed", "address"), flow("completed"))
    seen = conversation(*IN_A_CALL, *ASIDE, *back, "U", *ends, flow("resumed", "pay"), "B")

    assert [turn.question.slot for turn in seen.turns[1:]] == ["town", "sum", "town", "sum"]


@pytest.mark.parametrize("named", ["address", "track"])
@pytest.mark.parametrize("asserted", ["address", "track"])
def test_a_cancellation_ends_the_caller_and_the_called_flow_alike(here, named, asserted):
    ends = (flow("completed", "address"), flow("completed"))
    script = (*IN_A_CALL, "U", flow("cancelled", named), FILLED, *ends, "B")

    assert checked(here, script, {"flow_completed": asserted}).outcome == "failed"
    assert checked(here, script, {"flow_cancelled": asserted}).outcome == "passed"


def test_a_linked_flow_is_cancelled_alone(here):
    linked = (flow("completed"), flow("started", "pay", metadata={"frame_type": "link"}), asks("sum"))
    script = ("U", flow("started"), *linked, "B U", flow("cancelled", "pay"), FILLED, flow("completed", "pay"), "B")

    assert conversation(*script).turns[1].question == Question(slot="sum", flow="pay")
    assert checked(here, script, {"flow_completed": "track"}, {"flow_cancelled": "pay"}).outcome == "passed"


def test_a_calm_question_is_what_its_collect_step_asks_under_any_name():
    seen = conversation(
        *("U", flow("started"), asks("depot"), "B:utter_where_to"),
        "U B:utter_too_far B:utter_where_to",
        *("U", flow("interrupted"), flow("started", "pay"), asks("sum"), "B:utter_ask_for_money"),
        *("U", FILLED, flow("completed", "pay"), flow("resumed"), "B:utter_where_to"),
        *("U", flow("started", "pattern_clarification"), "B:utter_which"),
        *("U", flow("completed", "pattern_clarification"), FILLED, "B:utter_ask_nothing"),
    )

    depot = Question(slot="depot", flow="track")
    assert [turn.question for turn in seen.turns[1:]] == [
        depot,
        depot,
        Question(slot="sum", flow="pay"),
        depot,
        None,
        None,
    ]
