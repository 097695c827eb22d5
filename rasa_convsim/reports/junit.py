"""JUnit XML: a test case for each scenario, since that is what the gate rules on."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rasa_convsim.reports.text import scenario_text
from rasa_convsim.reports.words import harmless, headline, one_line
from rasa_convsim.results import SuiteResult

_TAGS = {"failed": "failure", "no_verdict": "error", "skipped": "skipped", "known_failure": "skipped"}


def junit_xml(suite: SuiteResult) -> str:
    """Failures are the assistant's; errors are scenarios with no verdict."""
    tags = [_TAGS.get(scenario.verdict) for scenario in suite.scenarios]
    # The suite as a whole can fail too, and a file in which all is well would hide that.
    lacks_coverage = suite.exit_code == 1 and "failure" not in tags
    counts = {
        "tests": len(tags) + lacks_coverage,
        "failures": tags.count("failure") + lacks_coverage,
        "errors": tags.count("error"),
        "skipped": tags.count("skipped"),
    }
    totals = {"name": "rasa-convsim", "time": f"{suite.wall_clock_s:.3f}", **{key: str(n) for key, n in counts.items()}}
    root = Element("testsuites", totals)
    cases = SubElement(root, "testsuite", totals)
    for scenario, tag in zip(suite.scenarios, tags, strict=True):
        case = SubElement(
            cases, "testcase", classname="rasa-convsim", name=scenario.slug, time=f"{scenario.duration_s:.3f}"
        )
        if scenario.file:
            case.set("file", one_line(scenario.file))
        if tag:
            SubElement(case, tag, type=scenario.verdict, message=headline(scenario)).text = harmless(
                scenario_text(scenario)
            )
    if lacks_coverage:
        case = SubElement(cases, "testcase", classname="rasa-convsim", name="--min-coverage", time="0")
        SubElement(case, "failure", type="failed", message=one_line(" ".join(suite.warnings[-1:])))
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"
