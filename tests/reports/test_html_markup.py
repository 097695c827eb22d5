"""Messages that hold markup stay text in the page, the XML, the Markdown and the terminal."""

from io import StringIO
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from rich.console import Console

from rasa_convsim.conversation import Button, Crash, Said, SlotSet, ToolCalled
from rasa_convsim.gate import summarise
from rasa_convsim.reports.terminal import show_suite
from rasa_convsim.results import CheckResult, Finding, ResultsFolder
from tests.support.browser import browser, page  # noqa: F401
from tests.support.made_up import exchange, made_up_run, report_of
from tests.support.suites import command

# ruff: noqa: F811

PIECES = ("<img src=x onerror=alert(1)>", "</script><!--<script>", "[go](javascript:alert(2))", "]]>", "[red]")
MARKUP = " ".join(PIECES) + " \x1b[2J"
SHOWN = " ".join(PIECES) + " \\x1b[2J"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("markup")
    facts = (
        Said(text=MARKUP, buttons=(Button(title=MARKUP, payload=MARKUP),), media={"image": "javascript:alert(3)"}),
        SlotSet(name=MARKUP, value=MARKUP),
        ToolCalled(name=MARKUP, arguments={MARKUP: MARKUP}, result=MARKUP),
    )
    crash = Crash(action=MARKUP, kind="raised", error=MARKUP, traceback=MARKUP)
    run = made_up_run(
        outcome="failed",
        scenario={"name": MARKUP, "tags": [MARKUP], "simulation_context": MARKUP},
        variant_labels={"persona": MARKUP},
        transcript=(exchange(1, MARKUP, *facts, crashes=(crash,), slots={MARKUP: MARKUP, "__proto__": 1}),),
        failures=(Finding(check=MARKUP, turn=1, message=MARKUP, understood=MARKUP),),
        checks=(CheckResult(kind="assertion", label=MARKUP, status="violated", message=MARKUP, turn=1),),
        rasa_inspector_url="javascript:alert(4)//http://",
    )
    report_of(path, [run])
    return path


@pytest.fixture(scope="module")
def printed(folder):
    done = command("report", folder, "--junit", folder / "junit.xml", cwd=folder)
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("place", "holders"),
    [
        ("#", [".cause .name", ".scenario .name"]),
        ("#case/1", ["h1", ".user .bubble", ".bot .bubble", ".choice", ".crash pre"]),
    ],
)
def test_in_the_page(folder, page, place, holders):
    page.goto((folder / "report.html").as_uri() + place)

    for holder in holders:
        expect(page.locator(holder).first).to_have_text(SHOWN)
    expect(page.locator("main img, main script, a[href]:not([href^='#'])")).to_have_count(0)
    assert "\x1b" not in page.content()


def test_in_the_xml(folder, printed):
    failure = ElementTree.parse(folder / "junit.xml").find(".//failure")

    assert SHOWN in failure.text
    assert len(failure) == 0


def test_in_the_markdown(folder, printed):
    markdown = MarkdownIt().enable("table")
    markdown.validateLink = lambda url: True

    blocks = markdown.parse((folder / "summary.md").read_text(encoding="utf-8"))

    tokens = [token for block in blocks for token in block.children or [block]]
    assert SHOWN in "".join(token.content for token in tokens)
    assert not {"html_inline", "html_block", "link_open", "image"} & {token.type for token in tokens}


def test_in_the_terminal_and_the_text_files(folder, printed):
    for text in (printed, (folder / "case" / "run_1.txt").read_text(encoding="utf-8")):
        assert SHOWN in " ".join(text.split())
        assert "\x1b" not in text


def test_nor_does_a_message_become_a_command_to_the_ci_server(tmp_path):
    crash = Crash(action="pay", kind="raised", error="ValueError", traceback="ValueError: one\n::error::two")
    turn = exchange(1, "##[error]three", Said(text="##vso[task.complete]four"), crashes=(crash,))
    failures = (Finding(check="own", message="::notice::five"),)
    report_of(tmp_path, [made_up_run(outcome="failed", transcript=(turn,), failures=failures)])
    console = Console(file=StringIO())

    show_suite(console, summarise(ResultsFolder(tmp_path), 1))

    words = [word for word in console.file.getvalue().split() if word[0] in ":#"]
    assert words == [r":\:notice::five", r"#\#[error]three", r"#\#vso[task.complete]four", r":\:error::two"]
