"""Putting a played conversation to the checks that need no LLM."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from rasa_convsim.checks import Assertion
from rasa_convsim.checks.detectors import ALL_DETECTORS, Detection, detect
from rasa_convsim.checks.expected_tools import ExpectedTool, Scored
from rasa_convsim.checks.repetition import needless_questions
from rasa_convsim.checks.retention import retention
from rasa_convsim.checks.tools import calls_of
from rasa_convsim.conversation import Conversation, FlowChanged
from rasa_convsim.project.builtin import OWN_FLOW_PREFIXES
from rasa_convsim.results import CheckResult, Measures
from rasa_convsim.results.measures import Goal, ToolScores
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.scenario import Scenario, Workspace
from rasa_convsim.scenario.metrics import COUNTED, counted_limits


@dataclass(frozen=True)
class Checker:
    """Applies a scenario's checks, and those that the settings ask of every scenario."""

    workspace: Workspace

    def has_checks(self, scenario: Scenario) -> bool:
        """Whether the scenario has a check of its own that needs no judge."""
        asserts = any(not assertion.judged for part in scenario.checked_parts for assertion in part.assertions)
        counted = bool(counted_limits(scenario.goals.thresholds))
        return asserts or counted or any(entry.gates for entry in scenario.goals.expected_tools)

    async def check(self, scenario: Scenario, played: PlayedConversation) -> tuple[list[CheckResult], Measures]:
        """The steps' checks in order, then the goals', and what can be counted."""
        results = [
            _checked(assertion, played.seen_by(number), number, is_final=not played.lacking)
            for number, step in enumerate(scenario.steps, 1)
            for assertion in step.assertions
            if not assertion.judged
        ]
        for assertion in (each for each in scenario.goals.assertions if not each.judged):
            result = _checked(assertion, played.conversation if played.conversation.turns else None, None)
            results.append(_checked(assertion, None, None) if played.cut_short and result.status == "unmet" else result)
        entries, conversation = scenario.goals.expected_tools, played.conversation
        scores = [entry.score(conversation) if conversation.turns else None for entry in entries]
        results += [_expected(entry, score, played) for entry, score in zip(entries, scores, strict=True)]
        detections = detect(conversation, ALL_DETECTORS)
        measures = _measures(played, results, detections, [score for score in scores if score])
        results += self._thresholds(scenario, played, measures)
        return [*results, *self._detected(scenario, conversation, detections)], measures

    def _thresholds(self, scenario: Scenario, played: PlayedConversation, measures: Measures) -> Iterator[CheckResult]:
        """One result for each threshold on efficiency or retention."""
        own = scenario.goals.thresholds
        for name, limit in counted_limits({**self.workspace.conftest.convsim.judge.thresholds, **own}).items():
            result = CheckResult(kind="threshold", label=f"{name} >= {limit:g}", status="not_reached")
            if played.cut_short or not played.conversation.turns:
                yield result
            elif (value := getattr(measures, name)) is None:
                yield result.model_copy(update={"message": "the user gave nothing to count", "gates": name in own})
            else:
                message = f"{value:g}/100: {COUNTED[name].meaning}"
                yield result.model_copy(update={"status": "holds" if value >= limit else "unmet", "message": message})

    def _detected(self, scenario: Scenario, seen: Conversation, detections: list[Detection]) -> Iterator[CheckResult]:
        """One result for each detector that fired, and for each that could have failed the run."""
        for name in ALL_DETECTORS:
            severity = getattr(scenario.goals.detectors, name) or getattr(
                self.workspace.conftest.convsim.detectors, name
            )
            own = [each for each in detections if each.detector == name and severity != "off"]
            if own:
                later = tuple(each.turn for each in own[1:])
                again = f"; again in turn {', '.join(map(str, later))}" if later else ""
                yield CheckResult(
                    kind="detector",
                    label=name,
                    status="violated",
                    message=_sightings(own) + again,
                    turn=own[0].turn,
                    cited_turns=later,
                    gates=severity == "fail",
                )
            elif severity == "fail" and seen.turns:
                yield CheckResult(kind="detector", label=name, status="holds", message="not seen")


def _sightings(detections: Sequence[Detection]) -> str:
    """Each different thing that a detector saw, so that an old fault hides no new one from a baseline."""
    distinct: dict[str, str] = {}
    for each in detections:
        distinct.setdefault(re.sub(r"\d+ turns|turn \d+", "", each.message), each.message)
    return "; ".join(distinct.values())


def _expected(entry: ExpectedTool, score: Scored | None, played: PlayedConversation) -> CheckResult:
    result = CheckResult(kind="expected_tool", label=entry.label, status="not_reached", gates=entry.gates)
    if score is None or (played.cut_short and score.verdict.status == "unmet"):
        return result
    verdict = score.verdict
    return result.model_copy(update={"status": verdict.status, "message": verdict.message, "turn": verdict.turn})


def _measures(
    played: PlayedConversation,
    results: Sequence[CheckResult],
    detections: Sequence[Detection],
    scores: Sequence[Scored],
) -> Measures:
    conversation = played.conversation
    turns, memory = conversation.last_turn, retention(conversation)
    # A value that never reached a slot is not among those told, so each such telling is added to both counts.
    untaken = needless_questions(conversation) - memory.forgotten.keys()
    told, asked_again = len(memory.told) + len(untaken), len(memory.forgotten) + len(untaken)
    lost = untaken | {each.turn for each in detections if each.detector not in ("placeholder", "paused") and each.turn}
    return Measures(
        turns=turns,
        tool_calls=sum(len(calls_of(turn)) for turn in conversation.turns),
        efficiency=round(100 * (1 - len(lost) / turns), 1) if turns else None,
        retention=round(100 * (1 - asked_again / told), 1) if told else None,
        goal=_goal(played, results),
        tools=_tool_scores(scores) if scores else None,
    )


def _tool_scores(scores: Sequence[Scored]) -> ToolScores:
    precisions = [score.precision for score in scores if score.precision is not None]
    return ToolScores(
        accuracy=round(fmean(score.verdict.status == "holds" for score in scores), 3),
        precision=round(fmean(precisions), 3) if precisions else None,
        recall=round(fmean(score.recall for score in scores), 3),
    )


def _goal(played: PlayedConversation, results: Sequence[CheckResult]) -> Goal | None:
    """By the goals' assertions, or else by how the last task ended."""
    if played.cut_short:
        return "missed" if played.ending.reason in ("crash", "step_failed") else None
    if played.ending.reason in ("user_gave_up", "turn_budget"):
        return "abandoned"
    question = played.conversation.turns[-1].question if played.conversation.turns else None
    left_waiting = question is not None and question.flow is not None
    if goals := [result for result in results if result.step is None and result.gates]:
        return "reached" if all(goal.status == "holds" for goal in goals) else "abandoned" if left_waiting else "missed"
    changes = [
        "cancelled" if fact.after_cancel else fact.change
        for _, fact in played.conversation.facts(FlowChanged)
        if not (fact.undone or fact.block_of or fact.flow.startswith(OWN_FLOW_PREFIXES))
    ]
    if left_waiting or changes[-1:] == ["cancelled"]:
        return "abandoned"
    return "reached" if changes[-1:] == ["completed"] else None


def _checked(
    assertion: Assertion, seen: Conversation | None, step: int | None, *, is_final: bool = False
) -> CheckResult:
    if seen is None:
        return CheckResult(kind="assertion", label=assertion.label, status="not_reached", step=step)
    verdict = assertion.check(seen)
    return CheckResult(
        kind="assertion",
        label=assertion.label,
        # No later turn can mend a step.
        status="violated" if is_final and verdict.status == "unmet" else verdict.status,
        message=verdict.message,
        turn=verdict.turn,
        step=step,
        weak=verdict.weak,
    )
