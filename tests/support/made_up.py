"""Made-up results, for what the sample bank cannot show: tools, judges, personas, thousands of runs."""

from rasa_convsim.conversation import ActionRan, Button, Crash, FlowChanged, Message, Said, SlotSet, ToolCalled, Turn
from rasa_convsim.conversation import Understanding as Understood
from rasa_convsim.gate import summarise
from rasa_convsim.llm import Usage
from rasa_convsim.reports.html import write_report
from rasa_convsim.results import CheckResult, Ending, Finding, Manifest, Policy, ResultsFolder, RunResult
from rasa_convsim.results.assessment import Assessment, ComparedAnswer, MetricScore


def made_up_run(slug="case", index=1, outcome="passed", **fields):
    plain = {
        "seed": 1,
        "timestamp": "2026-01-01T00:00:00Z",
        "duration_s": 0.5,
        "conversation_id": "c1",
        "ending": Ending(reason="user_done"),
        "scenario": {"name": slug},
    }
    return RunResult(scenario_slug=slug, run_index=index, outcome=outcome, **plain | fields)


def exchange(number, text, *facts, user=None, **fields):
    return Turn(number=number, user=Message(text=text, **user or {}), facts=facts, **fields)


def report_of(path, runs, **manifest):
    """Save the runs as a suite's results, put them to the real gate, and write the report."""
    folder = ResultsFolder(path)
    planned = tuple(run.id.model_copy(update={"attempt": 1}) for run in runs if not run.replaced)
    plain = {"created": "2026-01-01T00:00:00Z", "convsim_version": "0", "seed": 0, "settings_hash": ""}
    folder.save_manifest(Manifest(policy=Policy(), runs=planned, scenario_hashes={}, **plain | manifest))
    for run in runs:
        folder.save_run(run)
    write_report(folder, summarise(folder, 1.0))
    return folder.report.as_uri()


def crashed(slug="case", index=1):
    """A run whose one check held, and whose action crashed in turn 2."""
    frames = [("actions/pay.py", 12, "run", "send(payee)"), ("actions/bank.py", 41, "send", 'to = payee["iban"]')]
    traceback = "".join('  File "{}", line {}, in {}\n    {}\n'.format(*frame) for frame in frames) + "KeyError: 'iban'"
    crash = Crash(action="action_pay", kind="raised", error="KeyError: 'iban'", traceback=traceback)
    return made_up_run(
        slug,
        index,
        "failed",
        ending=Ending(reason="crash"),
        transcript=(
            Turn(number=0),
            exchange(1, "pay Bob", Said(text="Sure?")),
            exchange(2, "yes", ActionRan(name="action_pay"), crashes=(crash,)),
        ),
        checks=(CheckResult(kind="assertion", label="flow_started(pay)", status="holds", turn=1),),
        failures=(Finding(check="action_crashed(action_pay)", turn=2, message="action_pay crashed: KeyError: 'iban'"),),
    )


def refund(index, persona, *, fails, **fields):
    """A judged run on a CALM assistant, in Arabic and Hebrew, whose tool may fail."""
    tool = ToolCalled(
        name="find_order",
        arguments={"order": 12345678901234567891},
        result=None if fails else {"status": "shipped"},
        is_error=fails,
        error="the order service is down" if fails else None,
        server="shop",
    )
    answer = "عذرًا، لم أجد طلبك." if fails else "تم شحن طلبك رقم 4417."
    buttons = (Button(title="نعم", payload="/affirm"), Button(title="لا", payload="/deny"))
    transcript = (
        Turn(number=0),
        exchange(1, "مرحبًا!", Said(text="لم أفهم."), user={"step": 1, "attempt": 1}, latency_ms=100),
        exchange(
            2,
            "أريد استرداد أموالي، من فضلك!",
            FlowChanged(flow="refund", change="started"),
            ActionRan(name="utter_ask_sure"),
            Said(text="هل تقصد طلبك الأخير؟", buttons=buttons, media={"image": "http://127.0.0.1:9/order.png"}),
            user={"step": 1, "attempt": 2},
            understood=Understood(commands=({"command": "start flow", "flow": "refund"},)),
            latency_ms=300,
        ),
        exchange(
            3,
            "/affirm",
            SlotSet(name="sure", value=True),
            tool,
            Said(text=answer),
            user={"button": "نعم", "step": 2},
            slots={"sure": True},
            latency_ms=2400,
        ),
        exchange(
            4, "תודה, להתראות.", FlowChanged(flow="refund", change="completed"), Said(text="להתראות!"), latency_ms=200
        ),
    )
    criterion, status = "The assistant says where the order is", "unmet" if fails else "holds"
    return made_up_run(
        "refund",
        index,
        "failed" if fails else "passed",
        variant=persona,
        variant_labels={"persona": persona},
        scenario={"name": "استرداد ثمن الطلب", "tags": ["orders"]},
        transcript=transcript,
        failures=(Finding(check=criterion, turn=3, message="It did not find the order."),) if fails else (),
        checks=(
            CheckResult(
                kind="criterion", label=criterion, status=status, turn=3, cited_turns=(2,), caution="votes 2 to 1"
            ),
            CheckResult(kind="criterion", label="It is polite", status="not_judged"),
            CheckResult(kind="detector", label="no_loops", status="violated", gates=False, turn=1),
        ),
        assessment=Assessment(
            metrics=(
                MetricScore(name="empathy", score=60 if fails else 90, scale="0-100", threshold=75, reason="Curt."),
            ),
            summary={"reason": "The customer wanted a refund.", "improvements": ["Offer another way to help."]},
            faults=({"kind": "context_loss", "reason": "It forgot the order.", "turns": (4,)},),
            answers=(ComparedAnswer(step=2, expected="طلبك في الطريق.", actual=answer, agrees=not fails),),
        ),
        usage=Usage.of_call("judge", 1000, 0.01) + Usage.of_call("simulator", 500, 0.002),
        **fields,
    )
