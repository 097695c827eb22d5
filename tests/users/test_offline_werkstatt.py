"""The offline user against a German assistant of other shapes than the bank, in one real command."""

import pytest

from rasa_convsim.results import RunResult, read_result
from tests.support.suites import Suite
from tests.support.werkstatt import werkstatt  # noqa: F401

FACTS = {"leistung": "L10", "tag": "Mittwoch", "leihrad": False, "name": "Frau Öztürk", "hinweis": "Kette knackt"}
BOOKED = [{"bot_uttered": {"text_matches": r"L10 am Mittwoch für Frau Öztürk \(Kette knackt\)"}}]
CANCELLED = [{"flow_cancelled": {"flow_id": "termin_form"}}, {"bot_uttered": {"utter_name": "utter_abgebrochen"}}]
BOOKINGS = {
    "volunteers": ["volunteers"],
    "digresses": [{"digresses": "frage_zeiten"}],
    "resumes": [{"digresses": "frage_preise"}],
    "all": [{"corrects": {"leistung": "L20"}}, {"digresses": "frage_preise"}, "repeats"],
}


@pytest.fixture(scope="module")
def runs(werkstatt, tmp_path_factory):  # noqa: F811
    suite = Suite(tmp_path_factory.mktemp("german"), werkstatt)

    def add(slug, assertions, wants="termin_buchen", facts=FACTS, behaviours=()):
        user = {"wants": wants, "facts": facts, "behaviours": behaviours}
        suite.scenario(slug, user=user, goals={"assertions": assertions})

    for slug, behaviours in BOOKINGS.items():
        add(slug, BOOKED, behaviours=behaviours)
    add("conditional", BOOKED, "termin_form", {**FACTS, "leihrad": True, "groesse": "klein"}, ["repeats"])
    add("cancels", CANCELLED, behaviours=["cancels"])
    add("cancels_in_words", CANCELLED, behaviours=[{"cancels": "bitte abbrechen"}])
    add("no_form", [{"bot_uttered": {"text_matches": "A-4711 ist fertig"}}], "auftrag_status", {"auftrag": "A-4711"})
    add("menu", [{"action_executed": "utter_zeiten"}], "frage_zeiten", {})
    done = suite.command("test", "--runs", 3, "--name", "all")
    found = [read_result(path, RunResult) for path in sorted(suite.root.glob("eval/results/all/*/run_*.json"))]
    assert len(found) == 27, done.stdout + done.stderr
    return found


def test_a_healthy_assistant_passes_with_every_behaviour_played(runs):
    assert [(run.scenario_slug, run.failures) for run in runs if run.outcome != "passed"] == []
    # No rule says what to do when the opening is said again inside the form.
    assert {(run.scenario_slug, each.check, each.turn) for run in runs for each in run.warnings} <= {
        (slug, "fallback", 2) for slug in ("all", "conditional")
    }


def test_no_task_is_run_twice(runs):
    for run in runs:
        actions = [event.get("name") for event in run.events if event["event"] == "action"]
        assert sum(map(actions.count, ("action_buchen", "action_status"))) == (
            run.scenario_slug not in ("cancels", "cancels_in_words", "menu")
        )
    assert {len(run.transcript) for run in runs if run.scenario_slug == "menu"} == {2}


def test_codes_are_never_typed(runs):
    typed = [turn.user.text for run in runs for turn in run.transcript if turn.user and not turn.user.button]
    assert typed
    assert [text for text in typed if "L10" in text or "L20" in text or text.startswith("/")] == []
