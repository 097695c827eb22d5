"""Behaviour tests in CSV."""

import json

import pytest
from click.testing import CliRunner

from rasa_convsim.cli import main
from rasa_convsim.errors import InvalidFiles
from tests.support.provider import ruling, speaking
from tests.support.suites import command, spoken

TESTS = """\
goal,user_persona,input,stopping_criterias,max_iterations,scenario
Pay Bob 50 €,A café owner,"{""user_message"": ""pay Bob"", ""channel"": ""app""}",Sent; No | Left,6,Rent is due.
Learn the fees,Angry,,,,
"""


def test_a_row_becomes_a_simulated_customer_whose_goal_is_a_criterion(importing):
    pay, fees = importing("tests.csv", TESTS)

    assert pay == {
        "name": "Rent is due.",
        "simulation_context": "Rent is due. Your goal: Pay Bob 50 €",
        "persona": "A café owner",
        "max_turns": 6,
        "stop_when": ["Sent", "No", "Left"],
        "setup": {"metadata": {"channel": "app"}},
        "steps": [{"user": "pay Bob"}, {"simulate": 1000}],
        "goals": {"criteria": ["This goal is achieved in the conversation: Pay Bob 50 €"]},
    }
    assert (fees["persona"], "steps" in fees, importing.notes) == ({"description": "Angry"}, False, "")


def test_the_situation_is_a_sentence_of_its_own(importing):
    written = importing(
        "a.csv", "goal,user_persona,scenario\nPay,A baker,Late rent\nPay,A baker,家賃です。\nPay,A baker,\n"
    )

    assert [each["simulation_context"] for each in written] == [
        "Late rent. Your goal: Pay",
        "家賃です。 Your goal: Pay",
        "Your goal: Pay",
    ]


def test_headers_may_come_in_any_case_and_order_below_a_title(importing):
    [plain] = importing("a.csv", "goal,user_persona,max_iterations\nPay,A baker,4\n")

    [other] = importing("b.csv", "Our tests;;\n\nMax Iterations;USER_PERSONA;Goal\n;;\n4,0;A baker;Pay\n")

    assert other == plain
    assert [each.file for each in importing.result.scenarios] == ["eval/scenarios/pay_2.yml"]


def test_every_bad_row_is_named_and_the_others_are_written(importing):
    rows = [
        '"Two\nlines",A baker,,',
        "",
        ",A baker,,",
        "Pay,A baker,many,",
        'Pay,A baker,,{"a": 1}',
        "Pay,A,1,hi,there",
    ]

    with pytest.raises(InvalidFiles) as refusal:
        importing("tests.csv", "\n".join(["goal,user_persona,max_iterations,input", *rows]))

    assert [(fault.line, fault.message[:24]) for fault in refusal.value.faults] == [
        (5, 'row 4: "goal" is empty; '),
        (6, 'row 5: "max_iterations" '),
        (7, 'row 6: the JSON under "i'),
        (8, "row 7: it has more cells"),
    ]
    assert [each.source for each in refusal.value.imported.scenarios] == ["tests.csv, row 2"]


def test_importing_again_after_a_mend_writes_only_what_is_new(importing):
    with pytest.raises(InvalidFiles):
        importing("tests.csv", "goal,user_persona\n,A cook\nPay,A baker\n")

    importing("tests.csv", "goal,user_persona\n\nAsk,A cook\nPay,A baker\n")
    again = CliRunner().invoke(main, ["import", "tests.csv"])

    assert [each.file for each in importing.result.scenarios] == ["eval/scenarios/ask.yml"]
    assert (again.exit_code, "not written again: 2" in again.stdout, "pay_2" in importing.text) == (0, True, False)


def test_a_column_that_is_left_out_is_reported_in_the_terminal_the_json_and_the_file(importing):
    importing.suite.write("tests.csv", "goal,user_persona,max_iteration\nPay,A baker,3\n")
    note = 'the column "max_iteration" was left out; if it means "max_iterations", rename it'

    plain, as_json = (
        CliRunner().invoke(main, ["import", "tests.csv", *flags]) for flags in ([], ["--json", "--out", "b"])
    )

    assert note in plain.stdout and note in importing.text
    assert json.loads(as_json.stdout) == {
        "format_version": 1,
        "scenarios": [{"file": "b/pay_2.yml", "name": "Pay", "source": "tests.csv, row 2", "notes": [note]}],
        "left_out": [],
        "replaced": {"emails": 0, "phones": 0, "cards": 0},
        "names_checked": True,
    }


def test_a_slug_of_the_suite_is_not_used_again_in_another_folder(importing):
    importing.suite.scenario("pay", steps=[{"user": "hi"}])

    importing("tests.csv", "goal,user_persona\nPay,A baker\n", out="elsewhere")

    assert importing.result.scenarios[0].file == "elsewhere/pay_2.yml"


def test_no_project_is_needed_and_a_folder_is_searched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "tests.csv").write_text(TESTS)
    (tmp_path / "old" / "nlu.yml").write_text("nlu: []")

    done = CliRunner().invoke(main, ["import", "old", "--out", "new"])

    assert (done.exit_code, len(list((tmp_path / "new").iterdir()))) == (0, 2)
    assert "old/nlu.yml: holds no tests" in done.stdout and "no names were checked" in done.stdout


@pytest.mark.parametrize(
    ("turns", "achieved", "outcome"), [(6, True, "passed"), (6, False, "failed"), (2, True, "exhausted")]
)
def test_the_judge_and_the_turn_budget_decide_a_row(importing, provider, turns, achieved, outcome):
    importing.suite.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
    provider.answer("player", speaking("50", "Yes", "thanks"))
    provider.answer("judge", ruling(achieved))
    importing("tests.csv", f"goal,user_persona,input,max_iterations\nSend Bob 50,A baker,I need to pay Bob,{turns}\n")

    run = importing.suite.run_one()

    assert (run.outcome, spoken(run)[1][0]) == (outcome, "I need to pay Bob")


def test_a_file_is_named_in_ascii_where_the_locale_allows_nothing_else(tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "tests.csv").write_text("goal,user_persona\nPay José,A baker\n", encoding="utf-8")

    done = command("import", "tests.csv", cwd=tmp_path)

    assert (done.returncode, len(list(tmp_path.glob("eval/scenarios/pay_jos*.yml")))) == (0, 1)
