"""Reading the judge's reply. What could decide a run must be sound, or the whole reply is refused."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from rasa_convsim.judge.answers import (
    ConversationFault,
    Criterion,
    CriterionVerdict,
    JudgeRequest,
    JudgeResponse,
    Ruling,
    Score,
    Summary,
)
from rasa_convsim.judge.quotations import is_quoted
from rasa_convsim.llm import UnusableReply
from rasa_convsim.scenario.metrics import BOUNDS, FAULTS, Scale

Lines = Mapping[int, Sequence[str]]
Reply = dict[str, Any]


def read_response(request: JudgeRequest, lines: Lines, reply: Reply) -> JudgeResponse:
    """The answer to the built-in prompt, or to a project's prompt for criteria."""
    rulings = tuple(_rulings(request, lines, reply)) if request.criteria else ()
    if not request.metrics:
        return JudgeResponse(rulings)
    scores = {each.name: score for each in request.metrics if (score := _score(reply, each.name, each.scale))}
    _require(request.gated, scores)
    if not scores and not rulings:
        raise UnusableReply('it needs "scale_metrics" or "binary_metrics", with the metrics that were asked for')
    return JudgeResponse(rulings, scores, _summary(reply), tuple(_faults(reply, lines)))


def read_half_or_whole(request: JudgeRequest, lines: Lines, reply: Reply) -> JudgeResponse:
    """As `read_response`, but one of Rasa's two shapes, criteria alone or metrics alone, is read for what it is."""
    rules, scores = "criteria" in reply, bool(reply.keys() & {"scale_metrics", "binary_metrics"})
    if request.criteria and request.metrics and rules != scores:
        request = replace(request, metrics=(), gated=frozenset()) if rules else replace(request, criteria=())
    return read_response(request, lines, reply)


def read_own_metrics(gated: Collection[str], reply: Reply) -> JudgeResponse:
    """The answer to a project's prompt for metrics, which chooses their names."""
    scales, binaries = _map(reply.get("scale_metrics")), _map(reply.get("binary_metrics"))
    if both := sorted(scales.keys() & binaries.keys()):
        raise UnusableReply(f'"{both[0]}" cannot be in both "scale_metrics" and "binary_metrics"')
    found = {name: _score(reply, name, "1-5" if name in scales else "yes/no") for name in (*scales, *binaries)}
    scores = {name: score for name, score in found.items() if score is not None}
    _require(gated, scores)
    if not scores:
        raise UnusableReply('it needs at least one metric in "scale_metrics" or "binary_metrics"')
    return JudgeResponse((), scores, _summary(reply))


def numbered(reply: Reply, key: str, index: str, count: int) -> list[Reply]:
    """The entries of a list in the order of their numbers: a partial answer is no answer."""
    entries = reply.get(key)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UnusableReply(f'it needs "{key}", a list of objects')
    by_index = {entry[index]: entry for entry in entries if type(entry.get(index)) is int}
    if len(entries) != count or sorted(by_index) != list(range(1, count + 1)):
        raise UnusableReply(f'it needs exactly one entry for each "{index}" from 1 to {count}')
    return [by_index[number] for number in sorted(by_index)]


def reason_in(entry: Reply) -> str:
    """Rasa's reply shapes make the reason optional."""
    return str(entry.get("reasoning") or "the judge gave no reason")


def whole_number(value: Any, low: int, high: int) -> bool:
    """A fraction is refused, since 0.9 where 90 was meant would fail the assistant."""
    return type(value) in (int, float) and low <= value <= high and value == int(value)


def _rulings(request: JudgeRequest, lines: Lines, reply: Reply) -> Iterator[Ruling]:
    entries = numbered(reply, "criteria", "criterion_index", len(request.criteria))
    texts = [criterion.text for criterion in request.criteria]
    for number, (criterion, entry) in enumerate(zip(request.criteria, entries, strict=True), 1):
        if (echoed := entry.get("criterion_text")) != criterion.text and echoed in texts:
            raise UnusableReply(f"entry {number} has the text of criterion {texts.index(echoed) + 1}")
        yield Ruling(_verdict(entry), reason_in(entry), _cited(entry, criterion, request, lines))


def _verdict(entry: Reply) -> CriterionVerdict:
    """Rasa's shape, which projects' prompts and old recordings have, is `"passed": true` or `false`."""
    passed, verdicts = entry.get("passed"), get_args(CriterionVerdict)
    word = str(entry.get("verdict")).strip().lower().replace(" ", "_")
    verdict: CriterionVerdict | None = next((each for each in verdicts if each == word), None)
    if not isinstance(passed, bool):
        if verdict is None:
            raise UnusableReply(f'each entry needs "verdict", one of: {", ".join(verdicts)}')
        return verdict
    if verdict == ("fail" if passed else "pass"):
        raise UnusableReply('an entry\'s "verdict" and "passed" disagree')
    return verdict or ("pass" if passed else "fail")


def _cited(entry: Reply, criterion: Criterion, request: JudgeRequest, lines: Lines) -> tuple[int, ...]:
    evidence = entry.get("evidence") or []
    given = "\n".join(filter(None, [criterion.reference, request.reference]))
    places = (_place(item, criterion, lines, given) for item in (evidence if type(evidence) is list else [evidence]))
    turns = sorted({turn for turn in places if turn is not None})
    if turns and criterion.turns and not set(turns) & set(criterion.turns):
        raise UnusableReply(f'the evidence for "{criterion.text}" is not from the turns that it asks about')
    return tuple(turns)


def _place(item: Any, criterion: Criterion, lines: Lines, reference: str) -> int | None:
    """The turn that holds a piece of evidence; None where it quotes the reference."""
    claimed, quote = (_turn(item.get("turn")), item.get("quote")) if isinstance(item, dict) else (None, item)
    if quote is None or not str(quote).strip():
        if claimed not in lines:
            raise UnusableReply('each piece of "evidence" needs the number of a real "turn" and a "quote" from it')
        return claimed
    holding = [turn for turn, own in lines.items() if _holds(own, str(quote))]
    if holding:
        return min(holding, key=lambda turn: (turn != claimed, turn not in (criterion.turns or lines)))
    if is_quoted(str(quote), reference):
        return None
    raise UnusableReply(f'"{str(quote)[:120]}" is not in the conversation; quote its exact words, or give no evidence')


def _holds(lines: Sequence[str], quote: str) -> bool:
    bare = [line.partition(": ")[2] for line in lines]
    return is_quoted(quote, " ".join(lines)) or is_quoted(quote, " ".join(bare))


def _turn(value: Any) -> int | None:
    found = re.fullmatch(r"T?(\d{1,6})", str(value))
    return int(found[1]) if found else None


def _score(reply: Reply, name: str, scale: Scale) -> Score | None:
    if scale == "yes/no":
        entry = _map(_map(reply.get("binary_metrics")).get(name))
        return Score(float(entry["passed"]), scale, reason_in(entry)) if type(entry.get("passed")) is bool else None
    entry = _map(_map(reply.get("scale_metrics")).get(name))
    sound = whole_number(entry.get("score"), *BOUNDS[scale])
    return Score(float(entry["score"]), scale, reason_in(entry)) if sound else None


def _require(gated: Collection[str], scores: Mapping[str, Score]) -> None:
    if missing := sorted(set(gated) - scores.keys()):
        raise UnusableReply(f'it needs the metric "{missing[0]}": a whole "score" on its scale, or else "passed"')


def _summary(reply: Reply) -> Summary | None:
    summary = reply.get("summary")
    summary = {"reason": summary} if isinstance(summary, str) else _map(summary)
    if not summary.get("reason"):
        return None
    strengths, improvements = (tuple(map(str, _list(summary.get(key)))) for key in ("strengths", "improvements"))
    return Summary(reason=str(summary["reason"]), strengths=strengths, improvements=improvements)


def _faults(reply: Reply, lines: Lines) -> Iterator[ConversationFault]:
    for entry in map(_map, _list(reply.get("faults"))):
        turns = [_turn(turn) for turn in _list(entry.get("turns"))]
        if entry.get("kind") in tuple(FAULTS) and all(turn in lines for turn in turns):
            yield ConversationFault(kind=entry["kind"], reason=reason_in(entry), turns=tuple(turns))


def _map(value: Any) -> Reply:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
