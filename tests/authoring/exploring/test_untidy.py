"""`explore` on an untidy assistant with every kind of fault at once, and on the same with none."""

import json
import subprocess
import sys

import pytest

from rasa_convsim.reports.exploration import exploration_text
from rasa_convsim.reports.html.exploration import exploration_view
from rasa_convsim.results.exploration import Exploration
from tests.support.leisure import FAULTS, build
from tests.support.suites import REPOSITORY


@pytest.fixture(scope="module")
def centre(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leisure")
    subprocess.run(
        [sys.executable, "-m", "tests.support.leisure", str(folder)], cwd=REPOSITORY, check=True, timeout=900
    )
    results = json.loads((folder / "results.json").read_text())
    return {**results, **{key: Exploration.model_validate(results[key]) for key in ("faulty", "healthy")}}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_once_and_its_scenario_fails_only_with_the_faults(centre, fault):
    [name] = [name for name in centre["with"] if name.startswith(FAULTS[fault])]

    assert (centre["with"][name], centre["without"][name]) == ("failed", "passed")


def test_nothing_else_is_found(centre):
    faulty = centre["faulty"]

    assert (len(faulty.findings) + len(faulty.review), faulty.unconfirmed, faulty.exit_code) == (len(FAULTS), (), 1)


def test_the_healthy_assistant_is_quiet_and_the_result_says_what_was_left_out(centre):
    healthy = centre["healthy"]

    assert (healthy.findings, healthy.review, healthy.unconfirmed, healthy.exit_code) == ((), (), (), 0)
    assert [each.kind for each in healthy.tried if each.left] == ["intents out of place"]
    assert 'complaint_form, what_happened: "' in exploration_text(healthy)


def test_what_a_project_may_intend_is_kept_apart(centre):
    [review] = centre["faulty"].review

    assert (review.kind, review.scenario_file.split("/")[:3]) == ("negation", ["eval", "findings", ".review"])
    assert f"REVIEW negation:{review.subject}" in exploration_text(centre["faulty"])
    assert [group["title"] for group in exploration_view(centre["faulty"])["groups"]] == ["Findings", "To review"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("crash:action_book", "coach = "),
        ("bad_value:sum", "def validate_sum"),
        ("bypass:paid_up", "paid_up:"),
        ("mismatch:sum", 'return "action_do_topup"'),
    ],
)
def test_a_finding_points_at_the_line_behind_it(centre, name, words, tmp_path, monkeypatch):
    # The explored folder has been mended since, which moves its lines.
    monkeypatch.setenv("LEISURE_FAULTS", "")
    build(tmp_path / "centre", FAULTS)
    [finding] = [each for each in centre["faulty"].findings if f"{each.kind}:{each.subject}" == name]
    places = [source.partition(" (")[0].split(":") for source in finding.sources]
    lines = [(tmp_path / file).read_text(encoding="utf-8").splitlines()[int(line) - 1] for file, line in places]

    assert any(words in line for line in lines)


def test_one_cause_is_one_finding_with_all_its_places(centre):
    [finding] = [each for each in centre["faulty"].findings if each.kind == "inescapable"]

    assert {"topup_form at sum", "lesson_form at sport", "login_form at member_no"} <= set(finding.places)
    assert "action_deactivate_loop" in finding.mend
