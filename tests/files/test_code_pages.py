"""A guessed encoding is always named, and the user can name another."""

import pytest
from click.testing import CliRunner

from rasa_convsim.cli import main
from rasa_convsim.files.code_pages import read_any_text

RUSSIAN = "Я хочу перевести деньги своему брату, но не помню номер его счёта"


@pytest.fixture
def imported(tmp_path, monkeypatch):
    def imported(goal, encoding, *flags):
        (tmp_path / "tests.csv").write_bytes(f"goal;user_persona\r\n{goal};polite\r\n".encode(encoding))
        done = CliRunner().invoke(main, ["import", "tests.csv", *flags])
        return done, "".join(path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.yml"))

    monkeypatch.chdir(tmp_path)
    return imported


def test_a_guess_is_named_with_a_word_that_shows_it_wrong(imported):
    done, _ = imported("Go to Łódź", "cp1250")

    assert 'tests.csv:2: not UTF-8, so read as Windows-1252, which gives "£ódŸ"' in done.stderr
    assert "--encoding Windows-1250" in done.stderr


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8", "utf-16"])
def test_a_named_encoding_is_used_unless_the_file_is_unicode(imported, saved_as):
    done, written = imported("Go to Łódź", saved_as, "--encoding", "cp1250")

    assert (done.exit_code, done.stderr, "Go to Łódź" in written) == (0, "", True)


def test_another_script_is_recognised(imported):
    done, written = imported(RUSSIAN, "cp1251")

    assert ("read as Windows-1251" in done.stderr, RUSSIAN[:20] in written) == (True, True)


@pytest.mark.parametrize(("name", "message"), [("polish", 'no encoding "polish"'), ("ascii", ":2: this line is not")])
def test_an_encoding_that_cannot_be_right_writes_nothing(imported, name, message):
    done, written = imported("Go to Łódź", "cp1250", "--encoding", name)

    assert (done.exit_code, message in done.stderr, written) == (2, True, "")


@pytest.mark.parametrize("text", ["Crème", "Señor Núñez, ¿cuánto?", "Il a déjà payé à Noël, très pressé", "£5", "così"])
def test_short_western_texts_that_detectors_mistake_read_as_excel_wrote_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(f"name;city\n{text};x\n".encode("cp1252"))

    assert text in read_any_text(tmp_path / "a.csv")
