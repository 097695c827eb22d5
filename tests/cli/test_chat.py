"""`rasa-convsim chat`, against the real bank."""

import io
import json

import pytest
from click.testing import CliRunner

from rasa_convsim.cli import main
from tests.support.suites import spoken

OUT = "eval/scenarios/mine.yml"


def chat(typed, *flags):
    return CliRunner().invoke(main, ["chat", "--out", OUT, *flags], input=typed)


def said(suite):
    run = suite.run_one(strict=True)
    return run.outcome, [text for text, _ in spoken(run)[1:]]


def test_a_chat_with_a_button_pressed_by_number_becomes_a_test_that_can_fail(suite, monkeypatch):
    done = chat("I want to send 500 to Bob\nactually make it 50\n1\n\nnever sent\n")

    assert "Send $50.00 to Bob from your checking account?\n  [1] Yes\n  [2] No\nyou: 1\n" in done.stdout
    assert said(suite) == ("passed", ["I want to send 500 to Bob", "actually make it 50", "/affirm"])
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")
    assert said(suite)[0] == "failed"


def test_a_crash_is_shown_and_kept_as_a_test_that_passes_once_it_is_mended(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")

    done = chat("I want to send 500 to Bob\nyes\n", "--json")

    assert "action_transfer crashed: KeyError" in done.stderr
    assert "fails until that is mended" in json.loads(done.stdout)["scenarios"][0]["notes"][0]
    assert said(suite)[0] == "failed"
    monkeypatch.delenv("BANK_DEFECT")
    assert said(suite)[0] == "passed"


class Interrupted(io.BytesIO):
    def readline(self, *_):
        if line := super().readline():
            return line
        raise KeyboardInterrupt


@pytest.mark.parametrize("keyboard", [io.BytesIO, Interrupted])
def test_the_end_of_input_and_ctrl_c_both_save(suite, keyboard):
    assert chat(keyboard(b"I want to send 500 to Bob\n\\2")).exit_code == 0
    assert said(suite) == ("passed", ["I want to send 500 to Bob", "2"])


def test_a_file_that_exists_is_refused_before_the_chat_begins(suite):
    path = suite.write(OUT, "mine")

    done = chat("hello\n")

    assert (done.exit_code, path.read_text(), done.stdout) == (2, "mine", "")


def test_an_empty_chat_saves_nothing(suite):
    assert (chat("\n").exit_code, (suite.root / OUT).exists()) == (2, False)
