"""The behaviour diff: each run beside its twin in the baseline, and the differences grouped by their cause."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rasa_convsim.conversation import Conversation, show_message
from rasa_convsim.conversation.diff import Difference, Noise, differences, shared_turns
from rasa_convsim.conversation.masks import Masks
from rasa_convsim.conversation.variations import Responses
from rasa_convsim.results import (
    Baseline,
    BehaviourChange,
    BehaviourDiff,
    ChangedRun,
    Manifest,
    RunResult,
    RunSummary,
    Twin,
)


@dataclass(frozen=True)
class TwinComparison:
    """What one run, with the replays made for it, shows beside its twin."""

    differences: Sequence[Difference]
    shared_turns: int
    """How many turns of the run itself have the twin's messages. Later differences come from a replay."""
    is_complete: bool
    """Each of the twin's messages was sent, up to where the conversations part."""


def is_comparable(before: RunResult, run: RunResult) -> bool:
    """Whether both were played and began alike. What follows from another setup is no change in the assistant."""
    return run.outcome != "skipped" and before.scenario.get("setup") == run.scenario.get("setup")


def compare_twin(twin: Twin, run: RunResult, manifest: Manifest) -> TwinComparison:
    """Set the run beside its twin. The runner and every report ask this, and so they agree."""
    assert manifest.baseline is not None
    before, after = twin.before.evidence, run.evidence
    replays = [_with_messages_of(before, replay.evidence) for replay in twin.replays]
    masks = Masks(manifest.masks, (twin.before.began, run.began), manifest.sources.fixed_times)
    noise = Noise(masks, Responses(manifest.baseline.sources.responses, manifest.sources.responses))
    found = differences(before, after, noise, replays)
    all_sent = any(shared_turns(before, play) == len(before.turns) for play in (after, *replays))
    return TwinComparison(found, shared_turns(before, after), all_sent or any(each.parts for each in found))


def _with_messages_of(before: Conversation, replay: Conversation) -> Conversation:
    """A replay quotes the ids that it was given, where the twin quoted its own. They are still the same messages."""
    pairs = zip(before.turns, replay.turns, strict=False)
    return replace(replay, turns=tuple(new.model_copy(update={"user": old.user}) for old, new in pairs))


class DiffBuilder:
    """Takes a suite's runs one at a time, since they are too many to hold whole."""

    def __init__(self, manifest: Manifest, baseline: Baseline) -> None:
        self._manifest = manifest
        self._changed_files = manifest.sources.changed_since(baseline.sources)
        self._by_cause: dict[tuple[str, ...], list[ChangedRun]] = defaultdict(list)
        self._compared = self._not_compared = 0

    def add(self, run: RunResult, summary: RunSummary, twin: Twin | None) -> None:
        """Add a run that the baseline has too. Without its twin, it counts as not compared."""
        if twin and not is_comparable(twin.before, run):
            return
        found = twin and compare_twin(twin, run, self._manifest)
        if not (twin and found and (found.is_complete or found.differences)):
            self._not_compared += 1
            return
        self._compared += 1
        blamed = _behind_failure(found, run) if summary.newly_fails else None
        # Of one cause's differences in a conversation, the one behind its failure is kept, or else the first.
        kept = {cause_of(each): each for each in (*reversed(found.differences), *filter(None, [blamed]))}
        for cause, difference in reversed(kept.items()):
            message = twin.before.transcript[difference.turn].user
            changed = ChangedRun(
                slug=run.scenario_slug,
                variant=run.variant,
                index=run.run_index,
                inspector_url=summary.inspector_url,
                user=message and show_message(message),
                difference=difference,
                replayed=difference.turn >= found.shared_turns,
                newly_fails=difference is blamed,
            )
            self._by_cause[cause].append(changed)

    def result(self) -> BehaviourDiff:
        groups = [sorted(runs, key=lambda run: not run.newly_fails) for runs in self._by_cause.values()]
        groups.sort(key=_importance)
        return BehaviourDiff(
            compared=self._compared,
            not_compared=self._not_compared,
            changes=tuple(map(self._change, groups)),
            changed_files=tuple(map(self._shown, self._changed_files or ())),
        )

    def _change(self, runs: Sequence[ChangedRun]) -> BehaviourChange:
        first, places = runs[0].difference, self._manifest.sources.places
        # Which action runs is decided by rules, stories or flows, and not where the action is defined.
        has_place = len(first.causes) == 1 and (first.kind, first.causes[0]) != ("action", first.name)
        file, line = places.get(first.causes[0], (None, None)) if has_place else (None, None)
        return BehaviourChange(
            summary=_summary(first),
            kind=first.kind,
            causes=first.causes,
            file=file and self._shown(file),
            line=line,
            file_changed=file in self._changed_files if file and self._changed_files is not None else None,
            runs=tuple(runs),
        )

    def _shown(self, file: str) -> str:
        return Path(self._manifest.sources.root, file).as_posix()


def _importance(runs: Sequence[ChangedRun]) -> tuple[int, bool, bool, int]:
    """A key that sorts first the changes behind most new failures, and last those that no customer would notice."""
    first = runs[0].difference
    return -sum(run.newly_fails for run in runs), not first.has_effect, not first.parts, -len(runs)


def cause_of(difference: Difference) -> tuple[str, ...]:
    """What differences must share to be one change."""
    return difference.kind, *(difference.causes or [_summary(difference)])


def _behind_failure(found: TwinComparison, run: RunResult) -> Difference | None:
    """Where the run itself parts from its twin, or else its last reworded reply up to the turn in which it fails."""
    turn = next((each.turn for each in run.failures if each.turn is not None), run.conversation.last_turn)
    own = [each for each in found.differences if each.turn < found.shared_turns]
    own = [each for each in own if each.has_effect] or own
    return next((each for each in reversed(own) if each.turn <= turn or each.parts), next(iter(own), None))


def _summary(difference: Difference) -> str:
    """The change in a few words, led by its cause."""
    who, name = " or ".join(difference.causes) or "the assistant", difference.name
    before, after = difference.before, difference.after
    if difference.kind == "intent":
        was, now = ((text or "no intent").partition(", ")[0] for text in (before, after))
        return f"{was} is now understood as {now}" if was != now else f"{was} is understood with other values"
    if difference.kind == "slot":
        return f"{who} leaves {name} empty" if after == "null" else f"{who} gives {name} another value"
    if difference.kind == "backend":
        return f"{who} changes the backend in another way: {name}"
    asked = f", after {who}" if who not in (before, after, name) else ""
    gained, lost, other = {
        "reply": (f"{who} sends a new reply", f"{who} no longer sends a reply", f"{who} says something else"),
        "crash": (f"{who} crashes", f"{who} no longer crashes", f"{who} crashes in another way"),
        "action": (f"{after} now runs{asked}", f"{before} no longer runs{asked}", f"{after} replaces {before}{asked}"),
        "tool": (f"{name} is now called", f"{name} is no longer called", f"the call of {name} is another"),
    }.get(difference.kind, (f'"{after}" is new{asked}', f'"{before}" is gone{asked}', f"{after}, not {before}{asked}"))
    return gained if before is None else lost if after is None else other
