"""Whatever a reader is given, it reads it or refuses it in words. `FUZZ_EXAMPLES=5000` digs deeper."""

import asyncio
import json
import os
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rasa_convsim.authoring.generating.catalog import read_catalog
from rasa_convsim.authoring.generating.documents import read_sources
from rasa_convsim.checks.assertion import BY_KEY
from rasa_convsim.checks.detectors import detect
from rasa_convsim.conversation import show_fact
from rasa_convsim.conversation.translator import _HANDLERS
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files import read_yaml
from rasa_convsim.project import Project
from rasa_convsim.project.nlu import parse_example
from rasa_convsim.running.saved import read_saved
from rasa_convsim.scenario import Scenario, variants_of
from rasa_convsim.scenario.loading import read_scenario
from rasa_convsim.scenario.models import Goals, Step
from rasa_convsim.scenario.settings import Settings, read_conftest
from rasa_convsim.users.payloads import read_payload
from tests.support.events import conversation

briefly = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")))
SCALARS = st.sampled_from([None, True, 0, 1, -1, 0.5, 10**400, "", " ", "a", "x(", "fail", "requested_slot", [], {}])
TALK = conversation("U a=1 A:a B L")


def texts(*pieces):
    return st.lists(st.sampled_from([*pieces, *'aé1 \n"']), max_size=14).map("".join)


def values(*keys):
    return st.recursive(
        SCALARS,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(keys), inner, max_size=3),
        max_leaves=5,
    )


def sections(names, inner):
    return st.dictionaries(st.sampled_from(sorted(names)), inner, min_size=1, max_size=2)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def saved(name, content):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return saved


@briefly
@given(
    texts(*"\t:-[]{},|>'#\\\x85\u2028\ufeff\0", "&a ", "*a", "<<: ", "? ", "!", "!!", "%ff", "---", "\\U", "\\ud83d")
)
@example('"\\U99999999"')
@example('"\\U00110000"')
@example("!%ed%a0%80 a")
@example("0x" + "f" * 5000)
def test_yaml(saved, text):
    with suppress(InvalidFiles):
        json.dumps(read_yaml(saved("any.yml", text)).data, ensure_ascii=False).encode()


@briefly
@given(
    st.sampled_from(["csv", "json", "jsonl", "xml", "yml", "txt"]),
    texts(*",;\t|[]{}:\0", "sep=", '""', "<a>", "</a>", "<a/>", "<?xml version='1.0' encoding='x'?>", '"\\ud83d"'),
)
@example("json", '["\\ud83d"]')
@example("json", '""')
@example("jsonl", '""')
@example("csv", 'sep="\na"b\nc"d')
def test_catalogs_and_tables(saved, suffix, text):
    with suppress(InvalidFiles):
        assert "\n".join(read_catalog(saved(f"any.{suffix}", text)).records).encode()


@briefly
@given(st.sampled_from(["html", "json", "md"]), texts(*"<>[]{}&#;!/-", "<![", "<p>", "<script>", "&#", '"\\ud83d"'))
@example("html", "<![a b]>")
@example("html", "<![1")
@example("json", '"\\ud83d"')
def test_documents(saved, suffix, text):
    sources, left_out = asyncio.run(read_sources([saved(f"any.{suffix}", text)]))

    assert len([source.text.encode() for source in sources] + left_out) == 1


_EVENT = values("name", "text", "buttons", "title", "intent", "entities", "value", "reset", "utter_action", "commands")
_EVENT_KEYS = ("name", "value", "key", "text", "data", "metadata", "parse_data", "flow_id", "step_id", "arguments")


@briefly
@given(st.lists(st.tuples(st.sampled_from(sorted(_HANDLERS)), sections(_EVENT_KEYS, _EVENT)), max_size=4))
def test_trackers(saved, parts):
    events = [{"event": "user", "text": "hi"}, *({"event": kind, **rest} for kind, rest in parts)]
    with suppress(InvalidFiles):
        read = read_saved(saved("tracker.json", events)).played.conversation
        assert all(show_fact(fact) for _, fact in read.all_facts())
        assert all(found.message for found in detect(read))
        assert all(turn.model_dump_json() for turn in read.turns)


_WRITTEN = values(*sorted({field for kind in BY_KEY.values() for field in kind.model_fields}))
_LOOSE = values("like", "wants", "facts", "behaviours", "corrects", "initial_slots", "llm", "model", "empathy", "a")


@briefly
@given(
    sections(Scenario.model_fields, _LOOSE)
    | st.builds(lambda goals: {"goals": goals}, sections(Goals.model_fields, _LOOSE))
    | st.builds(lambda step: {"steps": [step]}, sections(Step.model_fields, _LOOSE))
    | st.builds(lambda k, v: {"goals": {"assertions": [{k: v}]}}, st.sampled_from(sorted(BY_KEY)), _WRITTEN)
)
def test_scenarios(saved, keys):
    with suppress(InvalidFiles):
        file = read_scenario(saved("case.yml", {"scenario": {"name": "a", "simulation_context": "a", **keys}}), None)
        assertions = variants_of(file.scenario)[0].scenario.goals.assertions
        assert all(each.label and (each.judged or each.check(TALK).message) for each in assertions)


@briefly
@given(
    sections(["simulation", "evaluation"], _LOOSE) | st.builds(dict, convsim=sections(Settings.model_fields, _LOOSE))
)
def test_settings(saved, data):
    with suppress(InvalidFiles):
        assert read_conftest(saved("conftest.yml", data)).convsim.max_turns > 0


_PROJECT = values("a", "mappings", "entity", "intent", "conditions", "required_slots", "steps", "examples", "action")


@briefly
@given(sections(["intents", "slots", "forms", "responses", "nlu", "flows", "rules", "stories", "imports"], _PROJECT))
@example({"imports": "a" * 400})
def test_projects(saved, data):
    files = [saved(f"project/{name}.yml", data) for name in ("domain", "config", "data/all")]

    assert "action_listen" in (Project.read(files[0].parent).names("action") or ["action_listen"])


@briefly
@given(texts(*"[](){}:,", "[a]", '{"entity": "a"}', '"value"', '"role"'))
def test_nlu_annotations(line):
    assert len(parse_example("a", line).text()) <= len(line)


@briefly
@given(texts(*"/{}[]@.=,():", "/SetSlots(", "/a", '{"a": 1}'))
@example('/a{"a": ' + "[" * 100_000 + "}")
def test_payloads(text):
    assert isinstance(read_payload(text).values, dict)
