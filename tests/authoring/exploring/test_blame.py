"""What a conversation is held against, and where a finding points."""

from dataclasses import replace

import pytest

from rasa_convsim.authoring.exploring.confirming import _by_cause
from rasa_convsim.authoring.exploring.findings import MENDS
from rasa_convsim.authoring.exploring.finishing import _was_heard
from rasa_convsim.authoring.exploring.oracles import findings_in
from rasa_convsim.authoring.exploring.perturbations import Perturber
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.trial import OddAct, Trial
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.conversation import Crash
from rasa_convsim.project import Project
from rasa_convsim.project.tasks import Task
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users.acts import Act
from rasa_convsim.users.map import TaskMap
from tests.support.events import bot, conversation, user
from tests.support.leisure import FAULTS, SOURCE, build

SCOPE = Scope(Project.read(SOURCE), Exploring())
REQUEST = Act("a lesson", "opens", "lesson")
ASKS_SPORT = "A:lesson_form loop:lesson_form rs=sport B:utter_ask_sport L"


def trace(acts, *events):
    return Trace(tuple(acts), conversation(*events).turns, 0)


def path(task, played):
    return HappyPath(TaskMap(SCOPE.project, task, 0), played)


def trial(twin, played):
    return Trial(SCOPE, twin, played.acts, played)


def crashed(traceback, error):
    played = trace([REQUEST], "U A:action_book L")
    raised = Crash(kind="raised", action="action_book", error=error, traceback=traceback)
    return replace(played, turns=(played.turns[0], played.last.model_copy(update={"crashes": (raised,)})))


def answered(sport):
    """The act and the events of a lesson up to its second question."""
    act = Act(sport, "answers", slot="sport", value=sport, at="sport")
    taken = f'A:lesson_form sport="{sport}" rs=weekday B:utter_ask_weekday L'
    return [REQUEST, act], [user("lesson"), ASKS_SPORT, user("give_info", ("sport", sport)), taken]


@pytest.mark.parametrize(
    ("intent", "entity", "names"),
    [("give_info", "sport", ["correction:sport"]), ("nlu_fallback", "sport", []), ("give_info", "member_no", [])],
)
def test_a_correction_that_nlu_got_wrong_proves_nothing(intent, entity, names):
    acts, events = answered("squash")
    twin = path(SCOPE.project.tasks.task("lesson_form"), trace(acts, *events))
    acts, events = answered("tennis")
    acts.append(OddAct("I meant squash", "corrects", at="weekday", kind="corrections", gives={"sport": "squash"}))
    played = trace(acts, *events, user(intent, (entity, "squash")), "A:lesson_form B:utter_ask_weekday L")

    assert [each.name for each in findings_in(trial(twin, played))] == names


@pytest.mark.parametrize(
    ("kind", "intent", "asker", "action", "found"),
    [
        ("choices", "nope", "utter_confirm", "action_book", [("mismatch:action_book", True)]),
        ("choices", "nope", "utter_confirm", "action_do_topup", []),
        ("choices", "nope", "utter_hi", "action_book", []),
        ("choices", "yes_pls", "utter_confirm", "action_book", []),
        ("negations", "yes_pls", "utter_hi", "action_book", [("negation:yes_pls", True)]),
        ("negations", "nope", "utter_confirm", "action_book", []),
    ],
)
def test_a_no_must_not_end_as_the_yes_does(kind, intent, asker, action, found):
    asks = f"U A:{asker} B:{asker} L"
    agreed = trace([REQUEST, Act("yes", "answers")], asks, user("yes_pls"), "A:action_book B L")
    played = trace([REQUEST, OddAct("not so", "answers", kind=kind)], asks, user(intent), f"A:{action} B L")

    assert [(each.name, each.certain) for each in findings_in(trial(path(Task(), agreed), played))] == found


def test_a_reply_that_no_story_gives_is_for_review():
    act = OddAct("how much?", "other", "prices", kind="intents out of place")
    played = trace([act], user("prices"), "A:utter_hi B:utter_hi L")

    [found] = findings_in(trial(path(Task(), played.until(0)), played))

    assert (found.name, found.certain) == ("wrong_reply:prices", False)


def test_a_storys_later_step_is_not_taken_as_heard_because_its_first_was():
    acts = [OddAct("hi", "opens", "hello"), OddAct("how much?", "other", "prices")]
    played = trace(acts, user("hello"), "A:utter_hi B:utter_hi L", user("times"), "A:utter_times B:utter_times L")
    step = trial(path(Task(), played.until(1)), played)

    assert [(act.intent, step.was_heard(act, each)) for act, each in step.odd()] == [("prices", False)]


@pytest.mark.parametrize(("asks_first", "count"), [(False, 1), (True, 0)])
def test_a_value_goes_into_the_request_only_if_that_starts_the_form(asks_first, count):
    acts, events = answered("squash")
    if asks_first:
        acts.insert(1, Act("yes", "answers", "yes_pls", at=""))
        events[1:1] = ["A:utter_hi B:utter_hi L", user("yes_pls")]
    task = SCOPE.project.tasks.task("lesson_form")

    perturber = Perturber(SCOPE, path(task, trace(acts, *events)))

    assert len(list(perturber.retellings())) == count


def test_forms_whose_end_falls_back_are_one_finding_though_the_fallback_undoes_the_end():
    def lost(form, slot):
        acts = [Act("please", "opens"), Act("5", "answers", slot=slot, value="5", at=slot)]
        asks = f"U A:{form} loop:{form} rs={slot} B L"
        ends = f'U A:{form} {slot}="5" rs=null loop:null A:action_default_fallback B:utter_default rewind L'
        return symptoms(trace(acts, asks, ends), SCOPE)

    [group] = _by_cause([*lost("topup_form", "sum"), *lost("login_form", "member_no")])

    assert [each.name for each in group] == ["fallback:login_form", "fallback:topup_form"]
    assert "the form's end" in MENDS[group[0].cause]


def test_a_line_that_raises_two_errors_and_the_none_that_its_action_shows_are_one_finding():
    def crash(line, error):
        return crashed(f'  File "actions/actions.py", line {line}, in run', error)

    traces = [crash(7, "TypeError: must be str, not None"), crash(7, "ValueError: no date"), crash(9, "KeyError: 1")]
    traces.append(trace([REQUEST], "U A:action_book", bot("See you on None."), "L"))

    groups = _by_cause([each for played in traces for each in symptoms(played, SCOPE)])

    assert sorted([each.kind for each in group] for group in groups) == [["crash"], ["crash", "crash", "placeholder"]]


@pytest.mark.parametrize("source", ["made_up", "heard", "given", "today", "limit", "example", "lookup", "button"])
def test_only_the_refusal_of_a_projects_own_value_is_held_against_it(source):
    acts, events = answered("tennis")
    answer = trace(acts, *events).exchange(2)

    heard = _was_heard(replace(answer, act=replace(answer.act, source=source)))

    assert heard == (source in ("example", "lookup", "button"))


def test_a_no_is_the_way_out_of_the_forms_whose_stories_say_so(tmp_path, monkeypatch):
    monkeypatch.setenv("LEISURE_FAULTS", "")
    build(tmp_path, FAULTS)
    (tmp_path / "data" / "leaving.yml").write_text(
        "stories: [{story: no, steps: [active_loop: topup_form, intent: nope, action: action_deactivate_loop]}]"
    )
    scope = Scope(Project.read(tmp_path), Exploring())

    assert (scope.ways_out_of("topup_form"), scope.ways_out_of("login_form")) == ([("nope",)], [])


def test_a_crash_points_at_the_projects_own_code_outside_its_actions_too():
    where = "".join(f'  File "{name}", line 7, in run\n' for name in ("actions/actions.py", "dates.py"))

    [found] = symptoms(crashed(where, "ValueError: no date"), SCOPE)

    assert found.raised_at == "dates.py:7"


@pytest.mark.parametrize(
    ("name", "place"),
    [("action_default_fallback", "2 (the responses, with no utter_default)"), ("hi", "1 (no story has hi)")],
)
def test_what_is_missing_points_at_the_domain(tmp_path, name, place):
    (tmp_path / "domain.yml").write_text("intents: [hi]\nresponses: {utter_hi: [text: Hi]}\n")

    [line] = Scope(Project.read(tmp_path), Exploring()).sources.of(name)

    assert line.endswith(f"domain.yml:{place}")
