"""Working with results that are already there."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate import read_baseline, summarise
from rasa_convsim.reports import write_junit, write_run_report, write_suite_reports
from rasa_convsim.reports.words import plural
from rasa_convsim.results import ResultsFolder, RunId, RunResult, SuiteResult, Twin, read_result
from rasa_convsim.results.merging import merged_manifest
from rasa_convsim.running.destination import Destination
from rasa_convsim.running.environments import TargetOptions
from rasa_convsim.running.interrupts import run_interruptibly


def report(
    parts: Sequence[Path], *, out: Path | None = None, junit: Path | None = None, upload_to: TargetOptions | None = None
) -> SuiteResult:
    """Derive the summaries and reports anew. Several parts, or a shard, are first merged into a new folder."""
    folders = [ResultsFolder(path) for path in dict.fromkeys(Path(part).resolve() for part in parts)]
    with _as_one(folders, out) as whole:
        notes = [_uploaded(whole, upload_to)] if upload_to else []
        suite = summarise(whole, max(map(_wall_clock_s, folders)), warnings=notes)
        for run in whole.runs(whole.manifest()):
            write_run_report(whole, run)
        whole.save_summary(suite)
        write_suite_reports(whole, suite)
    if junit:
        write_junit(junit, suite)
    return suite


def compare(before: Path, after: Path, *, fail_on_change: bool = False) -> SuiteResult:
    """The verdict on `after` with `before` as its baseline. No run is made, and nothing is written."""
    earlier, folder = ResultsFolder(Path(before).resolve()), ResultsFolder(Path(after).resolve())
    manifest = folder.manifest()
    policy = manifest.policy.model_copy(update={"fail_on_change": True}) if fail_on_change else manifest.policy
    manifest = manifest.model_copy(update={"baseline": read_baseline(earlier.path), "policy": policy})

    def twin_of(run: RunId) -> Twin:
        """The saved one, which has replays, if `after` was made against this very baseline."""
        twin, saved = Twin(before=earlier.run(run)), folder.twin(run)
        return saved if saved and saved.before.conversation_id == twin.before.conversation_id else twin

    return summarise(folder, _wall_clock_s(folder), manifest=manifest, twins=twin_of)


@contextmanager
def _as_one(folders: Sequence[ResultsFolder], out: Path | None) -> Iterator[ResultsFolder]:
    """One locked folder that holds the runs of all."""
    manifest = merged_manifest(folders)
    if out is None and len(folders) == 1 and folders[0].manifest().shard is None:
        with folders[0].locked():
            yield folders[0]
        return
    parent, name = (out.resolve().parent, out.resolve().name) if out else (folders[0].path.parent, None)
    destination = Destination.of(parent, name, if_taken="choose another --out")
    # Damage is found first, since half a merge would stand in the way of the next try.
    deque(chain(_runs_of(folders), _twins_of(folders)), maxlen=0)
    with destination.opened(manifest) as whole:
        for run in _runs_of(folders):
            whole.save_run(run)
        for twin in _twins_of(folders):
            whole.save_twin(twin)
        yield whole


def _runs_of(folders: Sequence[ResultsFolder]) -> Iterator[RunResult]:
    return (run for folder in folders for run in folder.runs(folder.manifest()))


def _twins_of(folders: Sequence[ResultsFolder]) -> Iterator[Twin]:
    return filter(None, (folder.twin(run) for folder in folders for run in folder.manifest().planned_runs))


def _uploaded(folder: ResultsFolder, server: TargetOptions) -> str:
    from rasa_convsim.api.uploading import upload  # httpx is slow to import.

    done = run_interruptibly(upload(folder, server))
    links = f" They have no links to Rasa's Inspector: {done.why_no_links}." if done.why_no_links else ""
    return f"{done.url} now holds {plural(done.count, 'conversation')} of these results.{links}"


def _wall_clock_s(folder: ResultsFolder) -> float:
    # A suite that was killed has no summary.
    with suppress(InvalidFiles):
        return read_result(folder.path / "summary.json", SuiteResult).wall_clock_s
    return 0.0
