"""The files of `rasa test e2e`, in the style of assertions and in that of steps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Batch, ScenarioDraft, present
from rasa_convsim.authoring.importing.drafts import Check, Script, imported, quoted
from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.checks.assertion import BY_KEY, Occurrence
from rasa_convsim.errors import suggestion
from rasa_convsim.scenario.discovery import conftest_in

_USER_KEYS = ("user", "metadata", "assertions", "assertion_order_enabled")
_EXPECTATIONS = ("utter", "bot", "slot_was_set", "slot_was_not_set")


@dataclass(frozen=True)
class _Shared:
    """What a file's cases refer to by name."""

    fixtures: dict[str, Node]
    metadata: dict[str, Node]
    stubs: dict[str, Node]

    def slots_of(self, case: Node) -> dict[str, Any]:
        fixtures = (_looked_up(name, self.fixtures, "fixture") for name in case["fixtures"].items())
        return {slot: node.value for each in fixtures for slot, node in _by_name(each).items()}

    def metadata_of(self, owner: Node) -> dict[str, Any]:
        named = owner["metadata"]
        if named.value is None:
            return {}
        found = named if isinstance(named.value, dict) else _looked_up(named, self.metadata, "metadata")
        return {key: node.value for key, node in found.entries().items()}

    def stubs_of(self, name: str) -> dict[str, Any]:
        common = {key: stub.value for key, stub in self.stubs.items() if "::" not in key}
        own = {key: stub.value for key, stub in self.stubs.items() if _is_for(key, name)}
        return common | {key.rpartition("::")[2]: stub for key, stub in own.items()}


def read_e2e(file: Node, batch: Batch) -> None:
    """Add a scenario for each sound test case, and the faults of the others."""
    conftests = _conftests(file.document.path)
    fixtures = {name: node for each in (*conftests, file) for name, node in _by_name(each["fixtures"]).items()}
    shared = _Shared(fixtures, _by_name(file["metadata"]), file["stub_custom_actions"].entries())
    unused = file.other_keys("test_cases", "fixtures", "metadata", "stub_custom_actions", "version")
    batch.left_out += [f'the section "{key}" was left out' for key in unused]
    for case in file["test_cases"].items():
        with batch.faults.gathering():
            batch.drafts.append(_draft(case, shared))
    for key in shared.stubs:
        if "::" in key and not any(_is_for(key, draft.head["name"]) for draft in batch.drafts):
            batch.left_out.append(f'the stub "{key}" is for no test case of this file, and was left out')
    for key in dict.fromkeys(key for each in conftests for key in each.entries() if key != "fixtures"):
        mend = "; name the judge as evaluation.llm in eval/conftest.yml" if key == "llm_judge" else ""
        batch.left_out.append(f'"{key}" of conftest.yml was left out{mend}')


def _conftests(path: Path) -> list[Node]:
    """Those beside and above the file, the nearest last. The search ends at the project's or the repository's root."""
    found = []
    for folder in path.resolve().parents:
        if folder.name != "eval" and (conftest := conftest_in(folder)):
            found.append(Node.read(conftest))
        if any((folder / mark).exists() for mark in ("config.yml", ".git")):
            break
    return found[::-1]


def _by_name(section: Node) -> dict[str, Node]:
    return {name: node for item in section.items() for name, node in item.entries().items()}


def _looked_up(name: Node, known: dict[str, Node], kind: str) -> Node:
    if name.text() not in known:
        raise name.refusal(f'no {kind} "{name.text()}"; {suggestion(name.text(), known)}')
    return known[name.text()]


def _is_for(stub: str, case: str) -> bool:
    return stub.rpartition("::")[0].replace(" ", "_") == case.replace(" ", "_")


def _draft(case: Node, shared: _Shared) -> ScenarioDraft:
    notes = [f'"{key}" was left out' for key in case.other_keys("test_case", "steps", "fixtures", "metadata")]
    name, script, steps = case["test_case"].text(), Script(case.line), case["steps"].items()
    for step in steps:
        notes += _add(step, script, shared)
    if not script.steps:
        raise case.refusal(f'the test case "{name}" has no "user" step; add one')
    plain = [key for step in steps for key in step.entries() if key in _EXPECTATIONS]
    if plain and any(step["assertions"].value for step in steps):
        notes.append(f"Rasa ignores the {quoted(plain)} steps of a case that has assertions; here they are checked too")
    setup = present(
        initial_slots=shared.slots_of(case),
        metadata=shared.metadata_of(case),
        stub_custom_actions=shared.stubs_of(name),
    )
    scenario = present(name=name, setup=setup, steps=script.steps)
    return imported(case.document.path, f"line {case.line}", scenario, notes, script.lines)


def _add(step: Node, script: Script, shared: _Shared) -> list[str]:
    """Carry one step over, and say what that lost."""
    keys = step.entries()
    notes = [f'"{key}" on line {step[key].line} was left out' for key in step.other_keys(*_USER_KEYS, *_EXPECTATIONS)]
    if "user" in keys:
        script.add(present(user=step["user"].text(), metadata=shared.metadata_of(step)), step.line)
    for assertion in step["assertions"].items():
        script.expect(assertion.value, assertion.line)
    ordered = step["assertion_order_enabled"]
    if not isinstance(ordered.value, bool | None):
        raise ordered.refusal('"assertion_order_enabled" must be true or false')
    if ordered.value:
        notes += _keep_order(step["assertions"], script)
    for key in (key for key in keys if key in _EXPECTATIONS):
        _expect(key, step[key], script)
    return notes


def _expect(key: str, node: Node, script: Script) -> None:
    if key.startswith("slot"):
        for place, slot in node.slots():
            script.expect({key: [slot]}, place.line)
        return
    field = "utter_name" if key == "utter" else "text"
    check = {"bot_uttered": {field: node.text()}}
    # A message that is listed twice must be sent twice.
    times = script.checks.count(check) + 1
    script.expect(check, node.line)
    if times > 1:
        script.expect({"sequencing": [check] * times}, node.line)


def _keep_order(assertions: Node, script: Script) -> list[str]:
    places: list[list[Check]] = []
    unordered = []
    for key, node in (entry for each in assertions.items() for entry in each.entries().items()):
        if key in BY_KEY and issubclass(BY_KEY[key], Occurrence):
            places.append([{key: item.value} for item in (node.items() if BY_KEY[key].takes_list else [node])])
        else:
            unordered.append(key)
    if len(places) > 1 and all(places):
        # The items of one list have no order among themselves, so each gets a sequence of its own.
        for index in range(max(map(len, places))):
            script.expect({"sequencing": [each[min(index, len(each) - 1)] for each in places]}, assertions.line)
    note = f"{quoted(unordered)} below line {assertions.line} has no place in the order, and sees the whole turn"
    return [note] if unordered and len(assertions.items()) > 1 else []
