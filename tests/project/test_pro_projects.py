"""Names in CALM and Mantle projects, and from a server."""

import pytest

from rasa_convsim.project import Project

CALM = {
    "domain/main.yml": "slots: {depot: {type: text}}\nactions: [action_find]\nresponses: {utter_ask_depot: []}",
    "data/flows.yml": """flows:
      track:
        steps:
          - collect: depot
            next: [{if: x, then: [{call: identify}]}, {else: END}]
      identify: {steps: [{collect: name}]}""",
}
MANTLE = {
    "agent.yml": "{}",
    "memory.yml": "tier: {type: text}",
    "skills/returns/skill.md": "Take parcels back.",
    "skills/returns/memory.yml": "schema: {public: {reason: {type: text}}}",
    "skills/returns/tools.py": "async def make_label(parcel): ...",
}


def read(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    project = Project.read(root)
    project.require()
    return project


@pytest.mark.parametrize(
    ("files", "kind", "good", "bad"),
    [
        (CALM, "flow", ["track", "pattern_correction"], "trak"),
        (CALM, "action", ["action_find", "action_cancel_flow"], "action_lose"),
        (CALM, "response", ["utter_ask_depot", "utter_flow_cancelled_rasa"], "utter_ask_depott"),
        (MANTLE, "flow", ["returns", "returns__label", "default_session_start"], "refunds"),
        (MANTLE, "slot", ["returns.reason", "project.tier", "tier"], "returns.why"),
        (MANTLE, "tool", ["make_label", "search_knowledge"], "make_labell"),
    ],
)
def test_names_are_known_and_typos_are_not(tmp_path, files, kind, good, bad):
    names = read(tmp_path, files).names(kind)
    assert [name for name in (*good, bad) if name in names] == good


def test_a_flow_asks_for_what_it_and_its_callees_collect(tmp_path):
    assert read(tmp_path, CALM).domain.forms["track"] == ("depot", "name")


def test_tools_on_an_mcp_server_cannot_be_known(tmp_path):
    assert read(tmp_path, {**MANTLE, "integrations.yml": "mcp_servers: []"}).names("tool") is None


def test_a_servers_domain_and_flows_give_the_names(tmp_path):
    served = {
        "slots": {"depot": {"type": "text"}},
        "forms": {"old": {"ignored_intents": ["stop"]}},
        "flows": [{"id": "track", "steps": [{"collect": "depot"}]}],
    }

    project = Project.read(tmp_path).with_domain(served)

    assert set(project.names("flow")) == {"old", "track"}
    assert (project.domain.forms["track"], project.domain.ignored_intents) == (("depot",), {"old": ("stop",)})
