"""`init --play`, and the customer that it shares with `test` and `explore`, on an untidy assistant."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rasa_convsim.authoring.starting.playing import our_fault
from rasa_convsim.project import Project
from rasa_convsim.results import RunResult
from tests.faults.aftermath import invoke
from tests.support.suites import REPOSITORY
from tests.support.townhall import CUSTOMERS


class Townhall:
    def __init__(self, folder):
        results = json.loads((folder / "results.json").read_text())
        self.folder, self.init, self.explore = folder, results["init"], results["explore"]
        self.imported = results["imported"]
        self.runs = [RunResult.model_validate(run) for run in results["runs"]]

    def runs_of(self, slug):
        return [run for run in self.runs if run.scenario_slug == slug]

    def scenario(self, slug):
        return yaml.safe_load((self.folder / "eval" / "scenarios" / f"{slug}.yml").read_text())["scenario"]


@pytest.fixture(scope="module")
def townhall(tmp_path_factory):
    folder = tmp_path_factory.mktemp("townhall")
    subprocess.run([sys.executable, "-m", "tests.support.townhall", folder], cwd=REPOSITORY, check=True, timeout=900)
    return Townhall(folder)


def typed(run):
    return [turn.user.text for turn in run.transcript[1:]]


def last_words(run):
    return run.transcript[-1].replies[-1].text


def test_every_task_is_finished_but_the_one_that_needs_a_private_code(townhall):
    tasks = {task["name"]: task for task in townhall.init["tasks"]}
    lack = tasks.pop("voucher_form")["why_not"]

    forms = {"pay_form", "tax_form", "sign_in_form", "fine_form", "hall_form", "visit_form"}
    assert tasks.keys() == {*forms, "list_fines", "track_case", "report_pothole"}
    assert [task for task in tasks.values() if not task["finished"]] == []
    parts = ("What is printed on the voucher?", 'tried "Garden Lane"', "voucher is unknown", "explore.facts.voucher")
    assert [part for part in parts if part not in lack] == []
    assert [Path(draft["file"]).stem for draft in townhall.init["drafts"]] == ["voucher_form_happy_path"]


def test_the_first_test_is_green(townhall):
    written = [run for run in townhall.runs if run.scenario_slug not in CUSTOMERS]

    assert len(written) == len(townhall.init["scenarios"]) > 12
    assert [(run.scenario_slug, run.reason, run.failures) for run in written if run.outcome != "passed"] == []
    assert townhall.init["failing"] == []


def test_values_come_from_a_refusals_list_and_format_and_are_made_up_for_duckling(townhall):
    user = townhall.scenario("pay_form_happy_path")["user"]

    assert (user["opening"], user.get("chooses")) == ("pay a bill", None)
    assert (user["facts"]["payee"], user["facts"]["due_date"]) == ("City Water", "14/03/2031")
    assert user["facts"]["receipt_to"].endswith("@example.com")


def test_a_request_that_cancels_only_when_negated_is_not_used_to_cancel(townhall):
    assert townhall.scenario("pay_form_cancelling")["user"]["behaviours"] == [{"cancels": "stop"}]


@pytest.mark.parametrize(
    ("slug", "ending"),
    [
        pytest.param("tax_form_happy_path", "You owe nothing", id="behind a sign-in"),
        pytest.param("fine_form_happy_path", "The fine is paid.", id="with a number that another task names"),
        pytest.param("hall_form_happy_path", "The hall is yours.", id="with a choice and a yes after the form"),
        pytest.param(
            "visit_form_happy_path", "See you at 09:40", id="past a misplaced number and an unmarked question"
        ),
        pytest.param("track_case_task", "The case is nearly decided.", id="where one action asks all questions"),
        pytest.param("report_pothole_task", "A clerk will call you.", id="where a request is the answer"),
    ],
)
def test_a_task_is_taken_to_its_real_end(townhall, slug, ending):
    [run] = townhall.runs_of(slug)

    assert last_words(run).startswith(ending)


@pytest.mark.parametrize("slug", ["hall_form_happy_path", "report_pothole_task"])
def test_an_imported_customer_answers_questions_outside_forms_as_the_real_one_did(townhall, slug):
    [real], [again] = townhall.runs_of(slug), map(RunResult.model_validate, townhall.imported[slug]["runs"])

    assert (again.outcome, again.user, last_words(again)) == ("passed", "offline", last_words(real))


def test_a_conversation_that_the_offline_user_could_not_hold_is_imported_for_an_llm(townhall):
    imported = townhall.imported["track_case_task"]

    assert (imported["runs"], "only an LLM can play" in str(imported["notes"])) == ([], True)


def test_a_behaviour_always_finds_its_moment_and_no_opening_contradicts_a_fact(townhall):
    runs = townhall.runs_of("digresses")

    assert [(run.outcome, run.warnings) for run in runs] == [("passed", ())] * 12
    assert [text for run in runs for text in typed(run) if "40" in text] == []


def test_a_choice_is_given_up_once_refused_but_a_fact_is_not(townhall):
    [chooses], [insists] = townhall.runs_of("chooses"), townhall.runs_of("insists")

    assert (chooses.outcome, typed(chooses)[2:4]) == ("passed", ["Acme Gas", "City Water"])
    assert (insists.outcome, set(typed(insists)[2:])) == ("exhausted", {"Acme Gas"})


def test_guesses_that_are_all_refused_are_not_the_assistants_failure(townhall):
    [run] = townhall.runs_of("guesses_in_vain")

    assert (run.outcome, len(set(typed(run)))) == ("invalid", len(typed(run)))
    assert "user.facts.voucher" in run.reason


def test_lacking_a_fact_for_a_form_that_an_action_chains_is_not_either(townhall):
    [run] = townhall.runs_of("lacks_a_fact")

    assert run.outcome == "invalid"
    assert 'address_form asked for "street"' in run.reason


def test_a_value_that_must_be_refused_fails_the_run_if_it_is_taken(townhall):
    [refused], [taken] = townhall.runs_of("refused"), townhall.runs_of("not_refused")

    assert (refused.outcome, typed(refused)[2:4]) == ("passed", ["Acme Gas", "City Water"])
    assert taken.outcome == "failed"
    assert any(failure.check.startswith("value_refused") for failure in taken.failures)


def test_explore_finishes_the_same_tasks_and_the_last_with_the_setting_that_was_named(townhall):
    assert [(task["name"], task["finished"]) for task in townhall.explore["tasks"]] == [
        (task["name"], True) for task in townhall.init["tasks"]
    ]


@pytest.mark.parametrize(("amount", "is_ours"), [("soon", True), (9000, False)])
def test_an_answer_in_which_nlu_finds_no_value_is_not_held_against_the_dialogue(suite, bank, amount, is_ours):
    user = {"wants": "transfer_money", "facts": {"recipient": "Bob", "amount": amount}}
    suite.scenario(user=user, max_turns=4, goals={"assertions": [{"flow_completed": "transfer_form"}]})

    run = suite.run_one()

    assert (bool(run.failures), bool(our_fault(run, Project.read(bank)))) == (True, is_ours)


def test_the_command_plays_only_when_asked_and_then_leads_with_the_tasks(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.settings({"explore": {"avoid": ["block_card_form"], "runs": 8}})

    played = invoke("init", "--play")
    unplayed = invoke("init")

    assert played.stdout.startswith("Finished 2 of 3 tasks.\n  transfer_form: after ")
    assert "the fault seems to be the assistant's" in played.stdout
    assert "Finished" not in unplayed.stdout
    assert "Nothing was tried" in unplayed.stdout
