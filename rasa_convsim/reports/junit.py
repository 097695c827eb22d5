"""JUnit XML: a test case for each scenario, since that is what the gate rules on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rasa_convsim.conversation import Crash
from rasa_convsim.errors import ConvsimError, UsageError
from rasa_convsim.files import write_text
from rasa_convsim.gate.summary import CHANGED
from rasa_convsim.reports.crashes import crash_place
from rasa_convsim.reports.text import scenario_text
from rasa_convsim.reports.words import caveats, harmless, headline, one_line, tally
from rasa_convsim.results import RunResult, ScenarioResult, SuiteResult, read_result

_TAGS = {"failed": "failure", "no_verdict": "error", "skipped": "skipped", "known_failure": "skipped"}
_UNFINISHED = "The command stopped before it had a verdict; its output says why."


def prepare_junit(path: Path) -> None:
    """Write an error, which stands until the suite has a result. An earlier suite's passes must not stand for it."""
    try:
        write_text(path, _document([_suite_case("suite", "error", _UNFINISHED)], 0))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}; choose another --junit") from None


def write_junit(path: Path, suite: SuiteResult) -> None:
    try:
        write_text(path, junit_xml(suite))
    except OSError as error:
        raise ConvsimError(f"cannot write {path}: {error.strerror}; the results are in {suite.results_dir}") from None


def junit_xml(suite: SuiteResult) -> str:
    """Failures are the assistant's; errors are scenarios with no verdict."""
    cases = [_scenario_case(scenario) for scenario in suite.scenarios]
    tags = {child.tag for case in cases for child in case}
    # The suite as a whole can fail or lack a verdict too, and a file in which all is well would hide that.
    if suite.exit_code == 1 and "failure" not in tags:
        why = " ".join(suite.warnings[-1:])
        cases.append(_suite_case("--fail-on-change" if why == CHANGED else "--min-coverage", "failure", why))
    elif suite.exit_code > 1 and "error" not in tags:
        why = " ".join([f"No verdict. {tally(suite)}.", *caveats(suite, bill=False), *suite.warnings])
        cases.append(_suite_case("suite", "error", why))
    return _document(cases, suite.wall_clock_s)


def _scenario_case(scenario: ScenarioResult) -> Element:
    case = Element("testcase", classname="rasa-convsim", name=scenario.slug, time=f"{scenario.duration_s:.3f}")
    if scenario.file:
        case.set("file", one_line(scenario.file))
    if tag := _TAGS.get(scenario.verdict):
        crashes = {f"{crash.action} at {place}": crash for crash in _crashes(scenario) if (place := crash_place(crash))}
        message = headline(scenario) + "".join(f" ({one_line(place)})" for place in crashes)
        text = "\n\n".join([scenario_text(scenario), *(crash.traceback for crash in crashes.values())])
        SubElement(case, tag, type=scenario.verdict, message=message).text = harmless(text)
    return case


def _crashes(scenario: ScenarioResult) -> Iterator[Crash]:
    """The crashes of one run for each way of crashing. Only a run's own file has the traceback."""
    files = {each.message: run.file for run in scenario.runs for each in run.failures if each.is_crash}
    for file in dict.fromkeys(files.values()):
        yield from (crash for turn in read_result(Path(file), RunResult).transcript for crash in turn.crashes)


def _suite_case(name: str, tag: str, message: str) -> Element:
    case = Element("testcase", classname="rasa-convsim", name=name, time="0")
    SubElement(case, tag, type="failed" if tag == "failure" else "no_verdict", message=one_line(message))
    return case


def _document(cases: Sequence[Element], seconds: float) -> str:
    tags = Counter(child.tag for case in cases for child in case)
    counts = {"tests": len(cases), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    totals = {"name": "rasa-convsim", "time": f"{seconds:.3f}", **{key: str(n) for key, n in counts.items()}}
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals).extend(cases)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"
