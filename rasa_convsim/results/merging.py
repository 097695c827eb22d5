"""Joining the results of shards, or of separate commands, into one suite's."""

from collections.abc import Sequence

from rasa_convsim.errors import UsageError, shown
from rasa_convsim.results.folder import ResultsFolder
from rasa_convsim.results.manifest import Manifest

_MUST_AGREE = {"seed": "seeds", "policy": "gate flags", "settings_hash": "settings", "baseline": "baselines"}


def merged_manifest(folders: Sequence[ResultsFolder]) -> Manifest:
    """The manifest of all parts together. It plans a missing shard's runs too, so that they are missed."""
    manifests = [folder.manifest() for folder in folders]
    _check_agreement(folders, manifests)
    planned = (run for each in manifests for run in (each.shard.suite if each.shard else each.planned_runs))
    warnings = [warning for each in manifests for warning in each.warnings]
    shards = [each.shard for each in manifests if each.shard]
    present = {(shard.index, shard.count) for shard in shards}
    for count in sorted({shard.count for shard in shards}):
        warnings += [
            f"Shard {index}/{count} is missing." for index in range(1, count + 1) if (index, count) not in present
        ]
    if len({(each.url, each.model, each.code_hash) for each in manifests if each.model}) > 1:
        warnings.append("The parts were not all run on the same server, model and actions.")
    whole = {
        "runs": tuple(dict.fromkeys(planned)),
        "extra_runs": (),
        "shard": None,
        "filtered": all(each.filtered for each in manifests),
        "scenario_hashes": {slug: digest for each in manifests for slug, digest in each.scenario_hashes.items()},
        "scenarios": {slug: notes for each in manifests for slug, notes in each.scenarios.items()}
        # A part that loaded no assistant cannot know which scenarios are deterministic.
        | {run.slug: each.notes(run.slug) for each in manifests for run in each.runs},
        "warnings": tuple(dict.fromkeys(warnings)),
    }
    return manifests[0].model_copy(update=whole).with_extra([run for each in manifests for run in each.extra_runs])


def _check_agreement(folders: Sequence[ResultsFolder], manifests: Sequence[Manifest]) -> None:
    holders: dict[str, ResultsFolder] = {}
    hashes: dict[str, str] = {}
    for folder, manifest in zip(folders, manifests, strict=True):
        pair = f"{shown(folders[0].path)} and {shown(folder.path)}"
        if manifest.exploration and len(folders) > 1:
            raise UsageError(f"{shown(folder.path)} holds what explore found, and cannot be merged; leave it out")
        for key, what in _MUST_AGREE.items():
            if getattr(manifest, key) != getattr(manifests[0], key):
                raise UsageError(f"{pair} were run with different {what}; use `compare` to set them side by side")
        for slug, digest in manifest.scenario_hashes.items():
            if hashes.setdefault(slug, digest) != digest:
                raise UsageError(f'the parts hold different versions of "{slug}"; run them all on one commit')
        for slug in dict.fromkeys(run.slug for run in manifest.runs):
            if (holder := holders.setdefault(slug, folder)) is not folder:
                raise UsageError(f'{shown(holder.path)} and {shown(folder.path)} both hold "{slug}"; leave one out')
