"""The terminal leads with what is new, shows a cause once, and stays short."""

from io import StringIO

import pytest
from rich.console import Console

from rasa_convsim.conversation import ActionRan, Said, Turn
from rasa_convsim.gate import read_baseline, summarise
from rasa_convsim.judge.customer_review import CustomerReview
from rasa_convsim.reports.markdown import summary_markdown
from rasa_convsim.reports.terminal import show_suite
from rasa_convsim.reports.text import run_text
from rasa_convsim.results import Finding, Repeat, ResultsFolder, RunId, ScenarioNotes, Shard, Twin
from rasa_convsim.results.sources import Sources
from tests.support.made_up import crashed, exchange, made_up_run, report_of


def printed(folder, runs, **manifest):
    report_of(folder, runs, **manifest)
    console = Console(file=StringIO())
    show_suite(console, summarise(ResultsFolder(folder), 1), Repeat())
    return console.file.getvalue()


def talking(slug, answer, check=None, index=1, **fields):
    turns = (exchange(n, f"Ask {n}", ActionRan(name=f"action_{slug}"), Said(text=answer)) for n in range(1, 31))
    failures = (Finding(check=check, message="it did not", turn=15),) if check else ()
    outcome = "failed" if check else "passed"
    return made_up_run(slug, index, outcome, transcript=(Turn(number=0), *turns), failures=failures, **fields)


def test_a_large_suite_with_many_causes_ends_within_two_screens_with_the_verdict_and_a_command(tmp_path):
    runs = [talking(f"wrong_{n}", "No" * 9000, f"check_{n}") for n in range(60)]
    runs += [talking(f"fine_{n}", "Yes") for n in range(100)] + [crashed(f"crash_{n}") for n in range(40)]

    text = printed(tmp_path, runs)

    *_, verdict, step = lines = text.splitlines()
    assert len(lines) <= 100 and max(map(len, lines)) < 500
    assert lines[1].startswith("FAILED crash_0, run 1 (and 39 more runs like it)")
    assert text.count("action_pay crashed") == 1
    assert verdict.startswith("The assistant failed the gate. 200 scenarios: 100 passed, 100 failed")
    assert step.endswith("rasa-convsim test crash_0")


def test_against_a_baseline_the_change_and_the_new_failure_lead_and_old_failures_are_only_named(tmp_path):
    old = [talking("old", "No", "old_check"), talking("mixed", "No", "stale_check", variant="a")]
    before = [*old, talking("mixed", "Yes", variant="b")]
    notes = dict.fromkeys(("old", "mixed"), ScenarioNotes(deterministic=True))
    report_of(tmp_path / "main", before)
    for run in before:
        ResultsFolder(tmp_path / "branch").save_twin(Twin(before=run))
    runs = [*old, talking("mixed", "Never", "new_check", variant="b")]

    text = printed(tmp_path / "branch", runs, baseline=read_baseline(tmp_path / "main"), scenarios=notes)

    order = ["1. action_mixed says something else", "FAILED mixed, b run 1", "Failing as in the baseline: old"]
    assert sorted(order, key=text.index) == order
    assert "old_check" not in text and "stale_check" not in text


def test_a_new_failure_leads_also_in_a_run_that_has_an_old_one_before_it(tmp_path):
    old = [talking("old", "No", "old_check", index) for index in (1, 2)]
    mixed = talking("mixed", "No", "stale_check")
    report_of(tmp_path / "main", [*old, mixed])
    both = (*mixed.failures, Finding(check="new_check", message="nor this", turn=25))
    runs, notes = [*old, mixed.model_copy(update={"failures": both})], {"mixed": ScenarioNotes(deterministic=True)}

    text = printed(tmp_path / "branch", runs, baseline=read_baseline(tmp_path / "main"), scenarios=notes)
    suite = summarise(ResultsFolder(tmp_path / "branch"), 1)

    assert text.index("new_check") < text.index("stale_check") and "> 25 user" in text
    assert [cause.check for cause in suite.causes] == ["new_check", "old_check"]
    assert "- `new_check` in 1 run of `mixed`: " in summary_markdown(suite)


def test_a_changed_rule_is_not_laid_to_the_file_of_the_response_that_it_used_to_choose(tmp_path):
    def side(response):
        run = made_up_run(transcript=(Turn(number=0), exchange(1, "Weather?", ActionRan(name=response))))
        digests = dict.fromkeys(("domain.yml", "data/rules.yml"), response)
        return run, Sources(digests=digests, places={"utter_weather": ("domain.yml", 22)})

    (old, old_sources), (new, sources) = side("utter_weather"), side("utter_lounge")
    report_of(tmp_path / "main", [old], sources=old_sources)
    ResultsFolder(tmp_path / "branch").save_twin(Twin(before=old))

    text = printed(tmp_path / "branch", [new], baseline=read_baseline(tmp_path / "main"), sources=sources)

    assert "1. utter_lounge replaces utter_weather" in text and "domain.yml:22" not in text
    assert "Files changed since the baseline: data/rules.yml, domain.yml" in text


@pytest.mark.parametrize(
    ("part", "verdict"),
    [
        ({}, "The gate holds"),
        ({"filtered": True}, "The chosen scenarios passed the gate"),
        ({"shard": Shard(index=1, count=3, suite=(RunId(slug="case", index=1),))}, "Shard 1 of 3 passed"),
    ],
)
def test_only_a_whole_suite_says_that_the_gate_holds(tmp_path, part, verdict):
    text = printed(tmp_path, [made_up_run()], **part)
    markdown = summary_markdown(summarise(ResultsFolder(tmp_path), 1))

    assert text.splitlines()[-1].startswith(f"{verdict}. ")
    assert markdown.startswith(f"## rasa-convsim: {verdict.lower()}\n")
    assert ["Partial: " in each for each in (text, markdown)] == ["shard" in part] * 2


@pytest.mark.parametrize(
    ("user", "reason", "review", "advice"),
    [
        ("llm", "it spoke as the assistant", None, "the LLM that plays the user went wrong"),
        ("llm", "it left", "left_brief", "the LLM that plays the user went wrong"),
        ("llm", "it has no cabin", "brief_lacks_fact", "mend the scenario"),
        ("llm", "it said it again", "provoked", "mend the fault"),
        ("llm", 'strict, and no moment came to play "cancels"', None, "mend the scenario"),
        ("offline", "it has no cabin", None, "mend the scenario"),
        ("custom", "it said nothing", None, "mend the function"),
    ],
)
def test_the_advice_on_an_invalid_run_names_what_is_at_fault(tmp_path, user, reason, review, advice):
    review = review and CustomerReview(verdict=review, reason="")
    run = made_up_run(outcome="invalid", user=user, reason=reason, user_review=review)

    assert printed(tmp_path, [run]).splitlines()[-1].startswith(f"Next: {advice}")


@pytest.mark.parametrize(("count", "shown"), [(2, None), (5, None), (6, "pass^3"), (10, "pass^5")])
def test_pass_hat_k_needs_twice_k_runs(tmp_path, count, shown):
    text = printed(tmp_path, [talking("case", "Yes", "check" if n == 1 else None, n) for n in range(1, count + 1)])

    assert "flaky" in text
    assert [word for word in text.split() if word.startswith("pass^")] == ([shown] if shown else [])


@pytest.mark.parametrize(("outcome", "word"), [("invalid", "INVALID"), ("error", "ERROR"), ("exhausted", "FAIL")])
def test_a_runs_text_file_says_fail_only_of_the_assistant(outcome, word):
    assert f"overall_result: {word}\n" in run_text(made_up_run(outcome=outcome), "file:///report.html")
