import os

import pytest

from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.scenario import open_workspace
from tests.support.suites import BANK, SAMPLE_SCENARIOS, Suite

HEAD = "scenario:\n  name: Case\n  simulation_context: Pay Bob\n"
ASSERTIONS = HEAD + "  goals:\n    assertions:\n      - flow_started: transfer_form\n      - "


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Suite(tmp_path.resolve(), BANK)


def opened(*wanted, project=None):
    with open_workspace(wanted, project) as workspace:
        return workspace


def slugs(*wanted):
    return [file.slug for file in opened(*wanted).scenarios]


def faults(project=None):
    with pytest.raises(InvalidFiles) as invalid:
        opened(project=project)
    return [(fault.path.name, fault.line, fault.message) for fault in invalid.value.faults]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (ASSERTIONS + "slot_was_not_set:\n          - amount\n          - name: ammount", 9, 'did you mean "amount"?'),
        (ASSERTIONS + "bot_did_not_utter:\n          utter_name: utter_fee", 8, 'did you mean "utter_fees"?'),
        (ASSERTIONS + "bot_did_not_utter: {text_match: a}", 7, 'did you mean "text_matches"?'),
        (ASSERTIONS + "bot_did_not_utter: {text_matches: '('}", 7, "not a regular expression"),
        (ASSERTIONS + "bot_did_not_utter: {}", 7, "at least one of"),
        (ASSERTIONS + "bot_uttered:\n          utter_name: utter_fees\n          text_matches: #12", 7, "put quotes"),
        (ASSERTIONS + "flow_complete: transfer_form", 7, 'did you mean "flow_completed"?'),
        (ASSERTIONS + "flow_cancelled: {flow_id: transfer}", 7, 'did you mean "transfer_form"?'),
        (ASSERTIONS + "flow_completed: {flow_id: transfer_form, flow_step_id: end}", 7, "forms have no steps"),
        (ASSERTIONS + "flow_started: {flow_ids: [transfer_form, balance_form]}", 7, "operator: any"),
        (ASSERTIONS + "flow_completed:\n        flow_id: transfer_form", 7, 'indent "flow_id"'),
        (ASSERTIONS + "action_not_executed: []", 7, "is empty"),
        (ASSERTIONS + "sequencing: action_pay", 7, '"sequencing" takes a list'),
        (
            ASSERTIONS + "sequencing:\n          - slot_was_set: card\n          - action_executed: x",
            9,
            'no action "x"',
        ),
        (ASSERTIONS + "sequencing:\n          - slot_was_not_set: card", 8, "one thing that happens"),
        (HEAD + "  goal: {}", 4, 'did you mean "goals"?'),
        (HEAD + "  max_turns: 0", 4, "greater than 0"),
        (HEAD + "  steps:\n    - simulate: true", 5, "say how many"),
        (HEAD + "  steps:\n    - user: hi\n    - assertions: []", 6, 'either "user"'),
        (HEAD + "  goals:\n    criteria:\n      - It says: hello", 6, "put quotes"),
        (HEAD + "  setup:\n    initial_slots:\n      authenticated: yes", 6, "true or false"),
        (HEAD + "  setup:\n    initial_slots:\n      card: debit\n      acount: x", 7, 'did you mean "account"?'),
        (HEAD + "  user:\n    wants: transfer_mony", 5, 'did you mean "transfer_money"?'),
        (HEAD + "  user:\n    opening: hi\n    behaviours:\n      - corrects: {amount: 5}", 7, "not among the facts"),
        ("scenario:\n  name: Case", 1, 'needs "simulation_context"'),
        ("scenario:\n  simulation_context: Pay", 1, '"name" is missing'),
        ("name: Case", 1, '"scenario:" is missing'),
        ("", 1, "empty"),
    ],
)
def test_a_fault_has_its_line_and_its_mend(files, text, line, words):
    files.write("eval/scenarios/case.yml", text)
    [(_, found, message)] = faults()
    assert found == line
    assert words in message


def test_every_fault_of_every_file_is_listed_at_once(files):
    files.write("eval/conftest.yml", "evaluaton: {}\nconvsim:\n  stritc: true\n  runs: many")
    files.write("eval/scenarios/a.yml", ASSERTIONS + "slot_was_set: x\n      - action_executed: y\n  tag: z")
    files.write("eval/scenarios/b.yml", "scenario: [")
    places = [f"{name}:{line}" for name, line, _ in faults(project=BANK)]
    assert places[:-1] == ["conftest.yml:1", "conftest.yml:3", "conftest.yml:4", "a.yml:7", "a.yml:8", "a.yml:9"]
    assert places[-1].startswith("b.yml")


def test_the_sample_scenarios_load_from_any_folder(files):
    assert slugs(SAMPLE_SCENARIOS) == sorted(path.stem for path in SAMPLE_SCENARIOS.glob("*.yml"))


def test_scenarios_are_found_by_slug_folder_and_path(files, monkeypatch):
    for name in ("a.yml", "deep/b.YAML", ".hidden/c.yml", "notes.md"):
        files.write(f"eval/scenarios/{name}", HEAD)
    assert slugs() == slugs(".") == ["a", "b"]
    assert slugs("b") == slugs("deep") == slugs("eval/scenarios/deep/b.YAML", "b") == ["b"]
    monkeypatch.chdir("eval/scenarios/deep")
    assert slugs() == ["a", "b"]


def test_linked_scenarios_are_never_left_out_in_silence(files):
    shared = files.write("shared/a.yml", HEAD).parent
    (files.root / "eval/scenarios/linked").symlink_to(shared)
    (shared / "again").symlink_to(shared)
    assert slugs() == ["a"]
    (shared / "gone.yml").symlink_to(shared / "nowhere")
    assert faults() == [("gone.yml", None, "cannot be read: No such file or directory")]


def test_finding_nothing_is_an_error(files):
    with pytest.raises(UsageError, match="no scenarios in"):
        opened()
    files.write("eval/scenarios/transfer.yml", HEAD + "  tags: [money]")
    with pytest.raises(UsageError, match='did you mean "transfer"'):
        opened("transfr")
    with pytest.raises(UsageError, match='did you mean "money"'):
        opened().tagged(["mony"])


def test_two_files_may_not_share_a_slug(files):
    files.write("eval/scenarios/a.yml", HEAD)
    files.write("eval/scenarios/deep/A.yml", HEAD)
    [(_, _, message)] = faults()
    assert "rename one" in message


def test_settings_ignore_others_keys_and_need_no_api_key_yet(files):
    files.scenario(simulation_context="Pay")
    llm = "simulation:\n  other: 1\n  llm:\n    model: m\n    api_key: ${CONVSIM_UNSET}\n"
    files.write("eval/conftest.yml", llm + "theirs: 1\nconvsim: {runs: 3}")
    conftest = opened(project=BANK).conftest
    assert (conftest.simulation.llm.model, conftest.convsim.runs) == ("m", 3)


def test_dotenv_is_in_force_only_while_the_workspace_is_open(files):
    files.write(".env", "CONVSIM_PAYEE=Bob")
    files.write("eval/scenarios/a.yml", HEAD + "  type: ${CONVSIM_PAYEE}")
    assert opened().scenarios[0].scenario.type == "Bob"
    assert "CONVSIM_PAYEE" not in os.environ
