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
    "memory.yml": "tier: {type: text}\nid: {type: text, seed: true}",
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


def standing(project, kind, name):
    names = project.names(kind)
    return "known" if name in names else "unlisted" if names.may_have(name) else "refused"


@pytest.mark.parametrize(
    ("files", "kind", "known", "unlisted", "refused"),
    [
        (CALM, "flow", "track pattern_correction", "pattern_new", "trak refunds"),
        (CALM, "action", "action_find action_default_capabilities utter_agent_busy", "action_new", "action_fnid find"),
        (CALM, "response", "utter_ask_depot utter_corrected_previous_input", "utter_ask_mood", "utter_ask_deppo"),
        (CALM, "slot", "depot mocked_datetime confirm_correction", "voice_speed", "Depot dpeot"),
        (MANTLE, "flow", "returns default_completed builtin_completed", "returns__label builtin_new", "refunds"),
        (MANTLE, "slot", "returns.reason project.tier", "system.mood builtin_completed.more", "returns.why reason"),
        (MANTLE, "tool", "make_label search_knowledge", "hand_over", "make_labell"),
        (MANTLE, "response", "utter_model_call_error", "utter_new", ""),
    ],
)
def test_rasas_names_are_known_new_ones_pass_and_typos_do_not(tmp_path, files, kind, known, unlisted, refused):
    project = read(tmp_path, files)
    groups = {"known": known, "unlisted": unlisted, "refused": refused}
    expected = {name: group for group, names in groups.items() for name in names.split()}

    assert {name: standing(project, kind, name) for name in expected} == expected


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
