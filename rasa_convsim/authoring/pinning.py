"""From a run to a short script that is shown to fail as the run did."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rasa_convsim.assistants import Assistant
from rasa_convsim.authoring.aims import Aim, aims_at, as_it_is
from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.evidence import crash_signatures
from rasa_convsim.authoring.original import OriginalRun
from rasa_convsim.authoring.reduce import DEFAULT_BUDGET, Reduction, reduce, replay
from rasa_convsim.conversation import Turn
from rasa_convsim.conversation.diff import go_alike, same_state, volatile_slots
from rasa_convsim.errors import ConvsimError, UsageError, suggestion
from rasa_convsim.results import Finding, RunId, RunResult
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.judging import JudgeRunner
from rasa_convsim.scenario.setup import Stub

CONFIRMATIONS = 10

_NOT_THE_ASSISTANT = {
    "error": "ended in an error",
    "invalid": "is invalid, since the simulated user broke its role",
    "skipped": "was skipped",
}
_NEEDS_A_JUDGE = "Its judged checks need a judge (evaluation.llm), and none was asked to confirm them."


class NotPinned(ConvsimError):
    """No script could be shown to do what the run did; nothing was written."""


@dataclass(frozen=True)
class Pin:
    """A script that is ready to be written."""

    reduction: Reduction
    failures: Sequence[Finding]
    """How it fails; empty for a passing run."""
    left_out: Sequence[str]
    """The run's other failures."""
    notes: Sequence[str]


def aims_for(original: OriginalRun, check: str | None, stubs: Mapping[str, Stub], slug: str) -> list[Aim]:
    """The scripts worth trying, or the error that says why the run cannot be pinned. No assistant is needed."""
    run, failures = original.run, _failures(original.run)
    if run.outcome in _NOT_THE_ASSISTANT:
        raise UsageError(f"this run {_NOT_THE_ASSISTANT[run.outcome]}, so there is nothing to pin: {run.reason}")
    if check is not None:
        known = [each.check for each in failures]
        if not (failures := [each for each in failures if check in (each.check, each.key)]):
            raise UsageError(f'the run has no failure "{check}"; {suggestion(check, known)}')
    if not failures and not original.turns:
        raise UsageError("the user said nothing in this run, so there is nothing to pin")
    found = aims_at(original, failures) if failures else [as_it_is(original)]
    if aims := [replace(aim, script=script) for aim in found for script in _completed(aim, original, stubs, slug)]:
        return aims
    raise NotPinned(
        f"no script can fail as this run did ({failures[0].check}: {failures[0].message}), and it shows no loop or "
        "repeated question to pin instead. If the conversation was only long, allow it more turns. Nothing was written"
    )


def _failures(run: RunResult) -> list[Finding]:
    return [each for each in run.failures if each.check != "no checks"]


def _completed(aim: Aim, original: OriginalRun, stubs: Mapping[str, Stub], slug: str) -> Iterator[ScenarioDraft]:
    """The script with the run's name, tags and setup, and the detectors that its scenario had turned down."""
    scenario, goals, lines = original.scenario, aim.script.goals, aim.script.lines
    tags = list(dict.fromkeys([*scenario.tags, "pinned"]))
    head = {"name": f"{scenario.name} (pinned)", "type": scenario.type, "tags": tags, "setup": original.setup(stubs)}
    if aim.kind != "pass":
        milder = {name: level for name, level in scenario.goals.detectors if level in ("warn", "off")}
        goals = {**goals, "detectors": {**milder, **goals.get("detectors", {})}}
    script = ScenarioDraft(head, lines, goals, slug=slug, from_run=True)
    # A wording that was given up on is best left out, but the assistant heard it, and it may matter.
    reworded = {turn.number for turn in original.turns if original.was_reworded(turn)} - {lines[-1].turn}
    if any(line.turn in reworded for line in lines):
        yield replace(script, lines=tuple(line for line in lines if line.turn not in reworded))
    yield script


async def pin_run(
    context: RunContext, assistant: Assistant, original: OriginalRun, aims: Sequence[Aim], budget: int = DEFAULT_BUDGET
) -> Pin:
    """Confirm, shrink and confirm again the first of the aims whose fault returns; or raise `NotPinned`."""
    if context.judge_runner.judge is None:
        context = replace(context, judge_runner=JudgeRunner(None))
    weak = any(check.weak and check.label == each.check for check in original.run.checks for each in aims[0].covers)
    context = replace(context, strict=weak)
    # The very seeds that `test` will give it.
    suite_seed = context.assistant_setup.workspace.conftest.convsim.seed
    seeds = [RunId(slug=aims[0].script.slug, index=index + 1).seed(suite_seed) for index in range(CONFIRMATIONS)]
    for aim in aims:
        replayer = _Replayer(context, assistant, original, aim)
        found = await reduce(aim.script, replayer, original.run.seed, [] if replayer.needs_judge else seeds, budget)
        if found.returned:
            return replayer.pin(found)
    raise NotPinned(f"{_why_not_pinned(aim, found.run)}. Nothing was written")


@dataclass(frozen=True)
class _Replayer:
    context: RunContext
    assistant: Assistant
    original: OriginalRun
    aim: Aim

    @cached_property
    def needs_judge(self) -> bool:
        """Whether only a judge can see the fault. A threshold on efficiency or retention is counted."""
        return self.aim.kind == "judged" and self._has_judged_checks(self.aim.script)

    @property
    def unjudged(self) -> bool:
        return self.needs_judge and self.context.judge_runner.judge is None

    def _has_judged_checks(self, script: ScenarioDraft) -> bool:
        parts = script.file(self.context.assistant_setup.workspace).scenario.checked_parts
        return any(part.needs_judge for part in parts)

    async def play(self, script: ScenarioDraft, seed: int) -> RunResult:
        if self.context.obstacle(script.file(self.context.assistant_setup.workspace).scenario):
            # With only criteria and no judge it would be skipped, and its replies are still wanted.
            script = replace(script, goals={"assertions": [{"within_turns": len(script.lines)}]})
        run = await replay(self.context, self.assistant, script, seed)
        if run.outcome == "error":
            raise NotPinned(f"a replay ended in an error, which says nothing of the fault: {run.reason}")
        return run

    def faults(self, run: RunResult) -> list[Finding]:
        """Those of a replay's failures that are the one sought."""
        own = {"steps", *(check.label for check in run.checks if check.kind in ("assertion", "expected_tool"))}
        crashed_otherwise = crash_signatures(run.conversation) - crash_signatures(self.original.run.conversation)
        return [each for each in run.failures if each.check in (self.aim.sought or own) and not crashed_otherwise]

    @cached_property
    def original_turns(self) -> list[Turn]:
        """The run's turns that the whole script plays again, after its start-up."""
        played = {0, *(line.turn for line in self.aim.script.lines)}
        return [turn for turn in self.original.run.transcript if turn.number in played]

    def returns(self, script: ScenarioDraft, run: RunResult) -> bool:
        """Whether a replay ends as the run did."""
        if self.aim.kind == "pass":
            return run.outcome == "passed"
        if self.unjudged:
            was, now = self.original_turns[1:], run.transcript[1:]
            return len(was) == len(now) and all(map(go_alike, was, now))
        # In an earlier turn, the words of a violation are another fault, or none.
        anywhere = self.aim.kind != "violation"
        return any(anywhere or each.turn in (0, None, len(script.lines)) for each in self.faults(run))

    def shows(self, script: ScenarioDraft, run: RunResult, first: RunResult) -> bool:
        """Whether a script fails the same checks, on the same evidence, as the whole one did in the first replay."""
        if run is first or not self.returns(script, run):
            return self.returns(script, run)
        volatile = volatile_slots(self.original_turns, first.transcript)
        pairs = [(index, self.aim.script.lines.index(line) + 1) for index, line in enumerate(script.lines, 1)]
        same_checks = {each.check for each in self.faults(first)} == {each.check for each in self.faults(run)}
        # What is missing is missing from every turn, so for an unmet check they are all evidence.
        return (
            same_checks
            and run.conversation.last_turn == len(script.lines)
            and all(
                old < len(first.transcript)
                and go_alike(run.transcript[new], first.transcript[old])
                and same_state(run.transcript[new - 1], first.transcript[old - 1], volatile)
                for new, old in (pairs if self.aim.kind == "unmet" else pairs[-1:])
            )
        )

    def pin(self, found: Reduction) -> Pin:
        aim, notes = self.aim, list(self.aim.notes)
        if self.needs_judge:
            found = replace(found, confirmations=0 if self.unjudged else 1)
            notes.append(_NEEDS_A_JUDGE if self.unjudged else "It needs a judge, which was asked once.")
        elif found.confirmations < CONFIRMATIONS:
            raise NotPinned(
                f"the script {'passed' if aim.kind == 'pass' else 'failed'} in only {found.confirmations} of "
                f"{CONFIRMATIONS} replays, so it would not be a test to rely on. If a check goes by a response's "
                'wording, which varies, check its "utter_name" instead. Nothing was written'
            )
        elif self._has_judged_checks(found.draft):
            notes.append(_NEEDS_A_JUDGE)
        left_out = dict.fromkeys(each.check for each in _failures(self.original.run) if each not in aim.covers)
        return Pin(found, aim.covers if self.unjudged else self.faults(found.run), list(left_out), notes)


def _why_not_pinned(aim: Aim, replayed: RunResult) -> str:
    other = next(iter(_failures(replayed)), None)
    instead = f"failed on {other.check}: {other.message}" if other else "passed"
    if aim.kind == "pass":
        return f"the run passed, but its replay {instead}"
    if aim.kind == "judged" and not replayed.usage.llm_calls:
        instead = "did not go like the run that was judged"
    return f"the fault did not return ({aim.covers[0].check}): the replay {instead}"
