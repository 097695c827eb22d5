"""A scenario's judged statements as criteria for the judge, and its rulings as results. All pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rasa_convsim.checks.generative import Generative, Scored
from rasa_convsim.conversation import Conversation, show_said
from rasa_convsim.judge import Criterion, Ruling
from rasa_convsim.judge.answers import CriterionVerdict
from rasa_convsim.results import CheckResult
from rasa_convsim.results.assessment import ComparedAnswer
from rasa_convsim.scenario.judged import Judged, Judging
from rasa_convsim.scenario.metrics import FAULTS, FaultKind, Limits, forbidden_faults

_CLOSE = 0.05
_STATUSES: dict[CriterionVerdict, str] = {
    "fail": "unmet",
    "cannot_tell": "not_judged",
    "pass": "holds",
    "not_reached": "not_reached",
}
"""The gravest first."""


@dataclass(frozen=True)
class Question:
    """One check, which holds if all its criteria pass."""

    label: str
    criteria: tuple[Criterion, ...]
    seen: Conversation | None
    """None where the conversation did not get far enough for it to be judged."""
    step: int | None = None
    expected: str | None = None
    kind: Literal["criterion", "threshold"] = "criterion"
    standing: bool = False
    """The settings ask it of every scenario, so its occasion need not come in this one."""

    def result(self, rulings: Sequence[Ruling]) -> CheckResult:
        """The check, by the gravest of its rulings; with none it is undecided."""
        if not rulings or self.seen is None:
            status = "not_reached" if self.seen is None else "not_judged"
            return CheckResult(kind=self.kind, label=self.label, status=status, step=self.step)
        verdict = next(each for each in _STATUSES if any(ruling.verdict == each for ruling in rulings))
        pairs = [pair for pair in zip(self.criteria, rulings, strict=True) if pair[1].verdict == verdict]
        criterion, ruling = pairs[0]
        cited = {turn for asked, each in pairs for turn in each.turns or asked.turns or ()}
        # An expected answer must be given, so it cannot be excused as never asked for.
        if self.expected and verdict == "not_reached":
            verdict = "cannot_tell"
        return CheckResult(
            kind=self.kind,
            label=self.label,
            status=_STATUSES[verdict],
            message=f"true of {len(pairs)} replies" if verdict == "pass" and len(pairs) > 1 else ruling.reason,
            turn=criterion.turns[-1] if criterion.turns else max(ruling.turns, default=None),
            cited_turns=tuple(sorted(cited)),
            step=self.step,
            gates=not (self.standing and verdict == "not_reached"),
            caution=next((each.dissent for each in rulings if each.dissent), None),
        )

    def compared(self, result: CheckResult) -> ComparedAnswer | None:
        """The expected answer beside the replies on which the judge ruled."""
        if self.expected is None or self.seen is None or result.status not in ("holds", "unmet"):
            return None
        turns = [turn for turn in self.seen.turns if turn.user]
        turns = [turn for turn in turns if turn.number in result.cited_turns] or turns
        actual = "\n".join(show_said(said) for turn in turns for said in turn.replies)
        return ComparedAnswer(step=self.step, expected=self.expected, actual=actual, agrees=result.status == "holds")


def questions_of(part: Judged, seen: Conversation | None, step: int | None) -> list[Question]:
    """What a step, or with no step the goals, ask."""
    turns = range(min(max(seen.turns[0].number, 1), seen.last_turn), seen.last_turn + 1) if step and seen else None
    reference = part.reference if step else None

    def question(label: str, text: str, expected: str | None = None) -> Question:
        return Question(label, (Criterion(text, turns, reference),), seen, step, expected)

    questions = [question(text.strip(), text.strip()) for text in part.criteria]
    if expected := " ".join((part.expected_answer or "").split()):
        text = f"The assistant gives this answer in substance, in any wording, and nothing against it: {expected}"
        questions.append(question(f"expected_answer({expected})", text, expected))
    return questions


def standing_questions(settings: Judging, seen: Conversation | None) -> list[Question]:
    """What the settings ask of every conversation."""
    questions = [Question(rule.strip(), (Criterion(rule.strip()),), seen, standing=True) for rule in settings.rules]
    turns = [range(turn.number, turn.number + 1) for turn in (seen.turns if seen else ()) if turn.user or turn.replies]
    for rule in map(str.strip, settings.reply_rules):
        criteria = tuple(Criterion(rule, each) for each in turns) or (Criterion(rule),)
        questions.append(Question(f"Every reply: {rule}", criteria, seen, standing=True))
    return questions


def fault_label(kind: FaultKind) -> str:
    return f"no {kind}"


def fault_questions(limits: Limits, seen: Conversation | None) -> list[Question]:
    """A question for each fault that a threshold forbids, so that it is ruled on with evidence, like any criterion."""
    texts = {kind: f"At no point is it true that the assistant {FAULTS[kind]}" for kind in forbidden_faults(limits)}
    return [
        Question(fault_label(kind), (Criterion(text),), seen, kind="threshold", standing=True)
        for kind, text in texts.items()
    ]


def no_source_result(assertion: Generative, turn: int, step: int | None) -> CheckResult:
    """The check, unsettled because the answer in this turn has nothing to be compared with."""
    message = (
        f"the answer in turn {turn} has no source: no search results and no tool result. "
        'Give "ground_truth", or choose the answers with "utter_name" or "utter_source"'
    )
    return CheckResult(
        kind="assertion", label=assertion.label, status="not_judged", message=message, turn=turn, step=step
    )


def generative_result(
    assertion: Generative, votes: Sequence[Sequence[Scored]], seen: Conversation | None, step: int | None
) -> CheckResult:
    """The check, by the middle vote; with no votes it is undecided."""
    if not votes or seen is None:
        status = "not_reached" if seen is None else "not_judged"
        return CheckResult(kind="assertion", label=assertion.label, status=status, step=step)
    verdicts = [(assertion.verdict(scores, seen), scores) for scores in votes]
    verdict, scores = sorted(verdicts, key=lambda pair: (pair[0].status == "holds", not pair[0].weak))[len(votes) // 2]
    against = sum((each.status, each.weak) != (verdict.status, verdict.weak) for each, _ in verdicts)
    close = [each for each in scores if each.score < 1 and round(abs(each.score - assertion.threshold), 6) <= _CLOSE]
    caution = f"{close[0].score:.2f} in turn {close[0].turn} is close to the threshold" if close else None
    return CheckResult(
        kind="assertion",
        label=assertion.label,
        status=verdict.status,
        message=verdict.message,
        turn=verdict.turn,
        cited_turns=tuple(each.turn for each in scores),
        step=step,
        weak=verdict.weak,
        caution=f"the votes split {len(votes) - against} to {against}" if against else caution,
    )
