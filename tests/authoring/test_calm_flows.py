"""The customer, `init` and `explore` on a CALM project with no NLU data and no `openings`, against a stand-in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.api.explore import ExploreOptions, explore
from rasa_convsim.api.init import init
from rasa_convsim.project import Project
from rasa_convsim.project.conditions import holds, needed_for
from rasa_convsim.project.flows import read_flows
from rasa_convsim.running.assistant_setup import TargetOptions
from rasa_convsim.users.candidates import candidates
from rasa_convsim.users.filling import SlotFilling
from tests.support.calm import DOMAIN, FLOWS, calm_server
from tests.support.suites import Suite

KINDS = ("happy_path", "correction", "correction_depot", "correction_weight", "digression", "up_front", "cancelling")


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suite = Suite(tmp_path, tmp_path)
    suite.settings({"strict": True})
    suite.write("domain.yml", DOMAIN)
    suite.write("data/flows.yml", FLOWS)
    return suite


def outcomes(shop, *defects, **options):
    with calm_server(*defects) as url:
        return {each.slug: {run.outcome for run in each.runs} for each in shop.run(url=url, **options).scenarios}


def not_passing(found):
    return {slug: each for slug, each in found.items() if each != {"passed"}}


def test_a_flows_steps_branches_and_rejections_are_read(shop):
    project = Project.read(shop.root)
    flow, task = project.domain.flows["send_parcel"], project.tasks.task("send_parcel")

    assert [each.name for each in project.tasks.all] == ["send_parcel", "opening_hours", "my_points"]
    assert (flow.request, task.flows) == ("send parcel: ship a parcel", ("send_parcel", "address"))
    assert [each.slot for each in flow.collects if not each.sure] == ["permit"]
    assert project.domain.asker("send_parcel", "weight") == "utter_how_heavy"
    weights = [float(each.value) for each in candidates(SlotFilling(project, task), "weight", "send_parcel")]
    assert {399, 401} <= set(weights)
    assert all(5 <= weight <= 900 for weight in weights)


@pytest.mark.parametrize(
    ("condition", "value", "truth"),
    [
        ("not (slots.a >= 1 and slots.a<=9)", "12", True),
        ("slots.a is not 'x or y'", "x or y", False),
        ('not (slots.a matches "^\\d{3}$")', "123", False),
        ("slots.a = true", True, True),
        ("slots.a > 1", "many", None),
        ("slots.a > slots.b", 1, None),
        ("{'x'} contains slots.a", "x", None),
        ("slots.a matches '('", "x", None),
    ],
)
def test_a_condition_is_decided_only_where_it_is_plain(condition, value, truth):
    assert holds(condition, {"a": value}) is truth


def test_a_guard_says_what_must_be_set():
    guards = ("slots.a and slots.b is 'gold'", "not slots.a", "slots.a > 3", "True")

    assert [needed_for(each) for each in guards] == [{"a": ..., "b": "gold"}, {}, None, {}]


def test_what_init_writes_from_flows_passes_and_catches_defects(shop):
    result = init()
    healthy = outcomes(shop, runs=2)

    assert (result.drafts, not_passing(healthy)) == ((), {})
    assert {"my_points_happy_path", *(f"send_parcel_{kind}" for kind in KINDS)} <= healthy.keys()
    assert "ship a parcel" in (shop.root / "eval/scenarios/send_parcel_happy_path.yml").read_text()
    broken = not_passing(outcomes(shop, "no_cancelling", "no_correction"))
    assert broken == {f"send_parcel_{kind}": {"failed"} for kind in KINDS if kind.startswith(("corr", "canc"))}


def test_init_finds_each_branch_by_talking(shop):
    with calm_server() as url:
        result = init(play=True, target=TargetOptions(url=url))
    written = "".join(path.read_text() for path in shop.root.glob("eval/scenarios/*"))

    assert {each.name: each.finished for each in result.tasks} == {
        "send_parcel": True,
        "opening_hours": True,
        "my_points": False,
    }
    assert '"member" under explore.initial_slots' in result.tasks[-1].why_not
    assert (result.failing, not_passing(outcomes(shop))) == ((), {})
    assert all(name in written for name in ("action_ship", "utter_dropped", "utter_ask_permit"))


@pytest.mark.parametrize(
    ("defects", "kinds"),
    [((), set()), (("crash", "no_correction", "no_cancelling"), {"crash", "correction", "inescapable"})],
)
def test_explore_finds_the_defects_and_nothing_else(shop, defects, kinds):
    shop.settings({"explore": {"initial_slots": {"member": True}}})
    with calm_server(*defects) as url:
        result = explore(ExploreOptions(url=url, allow_server=True, runs=50))

    assert ({each.kind for each in result.findings}, result.errors) == (kinds, ())
    assert all(each.finished for each in result.tasks)
    assert [each.missed for each in result.coverage if each.kind == "steps"] == [()]


_WORDS = st.sampled_from(["a", "b", "END", "slots.a > 1", "slots.a matches '('", "not slots.a is 'x'", 3, None, True])
_KEYS = ("id", "collect", "action", "call", "link", "next", "if", "then", "else", "rejections", "steps", "nlu_trigger")
_SHAPES = st.recursive(
    _WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner, max_size=4)
)


@given(st.lists(st.dictionaries(st.sampled_from(_KEYS), _SHAPES, max_size=4), max_size=4), _SHAPES)
def test_flows_of_any_shape_are_read(steps, other):
    flows = read_flows([{"flows": {"a": {"steps": [{"collect": "first"}, *steps]}, "b": other}}])

    assert (flows["a"].collects[0].slot, flows["a"].collects[0].sure) == ("first", True)
    assert {holds(each, {"a": 2}) for flow in flows.values() for each in flow.conditions} <= {True, False, None}
