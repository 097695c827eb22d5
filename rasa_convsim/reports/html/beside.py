"""The conversations that a run can be set beside, and where it parts from them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from rasa_convsim.conversation import Conversation, Turn
from rasa_convsim.conversation.diff import Difference, Noise, differences, shared_turns, turn_differences
from rasa_convsim.conversation.masks import Masks
from rasa_convsim.conversation.variations import Responses
from rasa_convsim.gate.behaviour import compare_twin, is_comparable
from rasa_convsim.reports.html.embedding import View
from rasa_convsim.reports.html.turns import turn_views
from rasa_convsim.results import Manifest, ResultsFolder, RunId, RunResult, RunSummary, SuiteResult


class Comparisons:
    """Compares each run with its twin in the baseline, and with one other run: all pairs would be too many."""

    def __init__(self, folder: ResultsFolder, suite: SuiteResult, manifest: Manifest) -> None:
        self._folder, self._manifest = folder, manifest
        self._candidates = {each.slug: list(_two_of_each_kind(each.runs)) for each in suite.scenarios}
        self._read = lru_cache(maxsize=2)(folder.run)

    def counterpart(self, run: RunResult) -> RunResult | None:
        """The run most worth setting beside this one: of the opposite result, and of its variant if possible."""
        opposite = ("failed", "exhausted") if run.outcome == "passed" else ("passed",)
        own = None if run.replaced else (run.variant, run.run_index)
        others = [each for each in self._candidates.get(run.scenario_slug, ()) if (each.variant, each.index) != own]
        if not (others and run.transcript):
            return None
        best = min(others, key=lambda each: (each.outcome not in opposite, each.variant != run.variant))
        return self._read(RunId(slug=run.scenario_slug, variant=best.variant, index=best.index))

    def between(self, other: RunResult, run: RunResult) -> View:
        responses = self._manifest.sources.responses
        noise = Noise(Masks(self._manifest.masks, (other.began, run.began)), Responses(responses, responses))
        before, after = other.evidence, run.evidence
        return _compared(_parting(before, after, noise), min(len(before.turns), len(after.turns)))

    def baseline(self, run: RunResult) -> View | None:
        """The twin's turns, and their replay where the run's own user said other things."""
        twin = self._folder.twin(run.id) if self._manifest.baseline and not run.replaced else None
        if twin is None:
            return None
        view: View = {"outcome": twin.before.outcome, "turns": list(turn_views(twin.before))}
        if not is_comparable(twin.before, run):
            return view
        found = compare_twin(twin, run, self._manifest)
        own = [each for each in found.differences if each.turn < found.shared_turns]
        view["comparison"] = _compared(own, found.shared_turns)
        if twin.replays and found.shared_turns < len(twin.before.transcript):
            replay = twin.replays[0]
            comparison = _compared(found.differences, len(replay.evidence.turns))
            view["replay"] = {"turns": list(turn_views(replay)), "comparison": comparison}
        return view


def _compared(found: Sequence[Difference], turns: int) -> View:
    """The differences, and how many turns were looked at for them."""
    return {"differences": [each.model_dump() for each in found], "turns": turns}


def _two_of_each_kind(runs: Sequence[RunSummary]) -> Iterator[RunSummary]:
    """Enough runs with a conversation to hold every run's counterpart."""
    kinds: dict[tuple[str, str], list[RunSummary]] = {}
    for run in (run for run in runs if run.turns):
        kinds.setdefault((run.variant, run.outcome), []).append(run)
    return (run for alike in kinds.values() for run in alike[:2])


def _parting(before: Conversation, after: Conversation, noise: Noise) -> list[Difference]:
    """Where two runs part. Their users word things differently, so the comparison goes on past such a turn."""
    found, shared = differences(before, after, noise), shared_turns(before, after)
    for old, new in zip(before.turns[shared:], after.turns[shared:], strict=False):
        if any(each.parts for each in found):
            break
        found += turn_differences(_without_entities(old), _without_entities(new), noise)
    return found


def _without_entities(turn: Turn) -> Turn:
    """Entities follow the user's wording; what comes of them shows in the slots."""
    understood = turn.understood and turn.understood.model_copy(update={"entities": ()})
    return turn.model_copy(update={"understood": understood})
