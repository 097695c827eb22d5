"""Working with results that are already there."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate import read_baseline, summarise
from rasa_convsim.reports import write_junit, write_run_report, write_suite_reports
from rasa_convsim.results import ResultsFolder, SuiteResult, read_result
from rasa_convsim.results.merging import merged_manifest
from rasa_convsim.running.destination import Destination


def report(parts: Sequence[Path], *, out: Path | None = None, junit: Path | None = None) -> SuiteResult:
    """Derive the summaries and reports anew. Several parts, or a shard, are first merged into a new folder."""
    folders = [ResultsFolder(path) for path in dict.fromkeys(Path(part).resolve() for part in parts)]
    manifest = merged_manifest(folders)
    seconds = max(map(_wall_clock_s, folders))
    if out is None and len(folders) == 1 and folders[0].manifest().shard is None:
        with folders[0].locked():
            suite = _render(folders[0], seconds)
    else:
        destination = Destination.of(out.parent, out.name) if out else Destination.of(folders[0].path.parent, None)
        with destination.opened(manifest) as whole:
            for run in (run for folder in folders for run in folder.runs(folder.manifest())):
                whole.save_run(run)
            suite = _render(whole, seconds)
    if junit:
        write_junit(junit, suite)
    return suite


def compare(before: Path, after: Path) -> SuiteResult:
    """The verdict that `after` would have had with `before` as its baseline. Nothing is written."""
    folder = ResultsFolder(Path(after).resolve())
    manifest = folder.manifest().model_copy(update={"baseline": read_baseline(Path(before))})
    return summarise(folder, _wall_clock_s(folder), manifest=manifest)


def _render(folder: ResultsFolder, seconds: float) -> SuiteResult:
    suite = summarise(folder, seconds)
    for run in folder.runs(folder.manifest()):
        write_run_report(folder, run)
    folder.save_summary(suite)
    write_suite_reports(folder, suite)
    return suite


def _wall_clock_s(folder: ResultsFolder) -> float:
    # A suite that was killed has no summary.
    with suppress(InvalidFiles):
        return read_result(folder.path / "summary.json", SuiteResult).wall_clock_s
    return 0.0
