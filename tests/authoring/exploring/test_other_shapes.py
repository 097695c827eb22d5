"""The faults that only a comparison shows, on an assistant with a closed choice, free text and a confirmation."""

import json
import subprocess
import sys

import pytest

from tests.support.suites import REPOSITORY

DEFECTS = {
    "chokes_on_fractions": "crash:validate_table_form",
    "cannot_remind": "crash:action_remind",
    "takes_anything": "swallowed:name",
    "all_closed": "unfinishable:area",
    "circles": "loop:area",
    "books_first_value": "correction:guests",
    "needs_guests_first": "order:table_form",
    "parking_ends_form": "digression:action_parking",
    "parking_clears_guests": "digression:action_parking",
}


@pytest.fixture(scope="module")
def tavern(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tavern")
    line = [sys.executable, "-m", "tests.support.tavern", str(folder), *DEFECTS]
    subprocess.run(line, cwd=REPOSITORY, check=True, timeout=600)
    return json.loads((folder / "results.json").read_text())


def test_a_refused_choice_and_a_no_that_starts_over_are_not_findings(tavern):
    found = tavern[""]["exploration"]

    assert (found["findings"], found["unconfirmed"], found["not_exercised"], found["exit_code"]) == ([], [], [], 0)


def test_odd_values_that_free_text_takes_are_listed_and_those_refused_are_not(tavern):
    accepted = {(each["slot"], each["edge"]) for each in tavern[""]["exploration"]["accepted_edge_values"]}

    assert {("name", "negative"), ("name", "zero")} <= accepted
    assert not {("guests", "zero"), ("guests", "negative"), ("guests", "huge")} & accepted


@pytest.mark.parametrize(("defect", "name"), DEFECTS.items())
def test_a_defect_is_found_once_and_its_scenario_fails_only_with_it(tavern, defect, name):
    result = tavern[defect]

    assert [f"{each['kind']}:{each['subject']}" for each in result["exploration"]["findings"]] == [name]
    assert (result["with"], result["without"]) == (["failed"], ["passed"])
