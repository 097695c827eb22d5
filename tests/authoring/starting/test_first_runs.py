"""`init`, then `test` with no edit: a healthy assistant passes, and a planted defect does not."""

import json
import shutil
from pathlib import Path

import pytest

from rasa_convsim.api.init import init
from tests.support.suites import command, runs_of
from tests.support.werkstatt import library, werkstatt  # noqa: F401


@pytest.fixture
def started(suite):
    suite.settings({"strict": True})
    init()
    return suite


def test_the_healthy_bank_passes_without_a_warning(started):
    result = started.run()

    assert [
        (run.scenario_slug, run.failures) for run in runs_of(result) if run.outcome != "passed" or run.warnings
    ] == []
    assert result.exit_code == 0
    assert len(result.scenarios) > 20


@pytest.mark.parametrize(
    ("defect", "slug"),
    [
        ("ignored_correction", "transfer_form_correction"),
        ("repeated_question", "transfer_form_up_front"),
        ("crashing_action", "transfer_form_happy_path"),
        ("inescapable_form", "transfer_form_cancelling"),
        ("silent_action", "balance_form_happy_path"),
        ("unfilled_response", "balance_form_happy_path"),
        ("needless_fallback", "reply_ask_human"),
    ],
)
def test_each_defect_of_the_bank_fails_the_scenario_meant_for_it(started, monkeypatch, defect, slug):
    monkeypatch.setenv("BANK_DEFECT", defect)

    assert started.run(scenarios=[slug]).exit_code == 1


def test_the_stubs_in_the_settings_work_once_uncommented(suite, bank, monkeypatch):
    shutil.copytree(bank, "copy", ignore=shutil.ignore_patterns("models", ".rasa"))
    written = Path(init(Path("copy")).conftest).read_text()
    head, stubs = written.split("  # stub_custom_actions:")
    stubs = stubs.replace("\n  # ", "\n  ")
    suite.write("eval/conftest.yml", f"{head}  project: {bank}\n  stub_custom_actions:{stubs}")
    init()
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")

    assert suite.run(scenarios=["transfer_form_happy_path"]).exit_code == 0


def first_run(trained, folder, *flags):
    """The exit code and each scenario's outcomes, in a copy, since others share the trained project."""
    shutil.copytree(trained, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".rasa"))
    init(folder)
    # The library refuses the branch that `init` guesses, and a correction that is refused gives no verdict.
    for correction in folder.glob("eval/scenarios/room_form_correction.yml"):
        correction.write_text(correction.read_text().replace("Harbour", "Old Town"))
    done = command("test", "--json", *flags, cwd=folder)
    scenarios = json.loads(done.stdout)["scenarios"]
    return done.returncode, {each["slug"]: {run["outcome"] for run in each["runs"]} for each in scenarios}


@pytest.mark.parametrize(
    ("name", "form", "others"),
    [
        ("werkstatt", "termin_form", {"reply_frage_zeiten", "story_stand_eines_auftrags_ohne_formular"}),
        ("library", "room_form", {"reply_faq_fines", "reply_faq_wifi", "story_a_good_visit", "story_a_bad_visit"}),
    ],
)
def test_healthy_assistants_of_other_shapes_pass(request, tmp_path, name, form, others):
    code, outcomes = first_run(request.getfixturevalue(name), tmp_path)

    kinds = ("happy_path", "correction", "digression", "up_front", "cancelling")
    assert outcomes.keys() >= {*(f"{form}_{kind}" for kind in kinds), *others}
    assert outcomes == {slug: {"passed"} for slug in outcomes}
    assert code == 0


@pytest.mark.parametrize(
    ("name", "defect", "slug"),
    [
        ("werkstatt", "forgets_day", "termin_form_happy_path"),
        ("library", "keeps_first_branch", "room_form_correction"),
    ],
)
def test_their_defects_fail(request, tmp_path, monkeypatch, name, defect, slug):
    monkeypatch.setenv(f"{name.upper()}_DEFECT", defect)

    assert first_run(request.getfixturevalue(name), tmp_path, slug) == (1, {slug: {"failed"}})
