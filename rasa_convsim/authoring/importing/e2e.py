"""The files of `rasa test e2e`, in the style of assertions and in that of steps."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import present
from rasa_convsim.authoring.importing.drafts import Check, Script, Source, quoted
from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.checks.assertion import BY_KEY, Occurrence
from rasa_convsim.errors import suggestion
from rasa_convsim.scenario.discovery import conftest_in

_USER_KEYS = ("user", "metadata", "assertions", "assertion_order_enabled")
_EXPECTATIONS = ("utter", "bot", "slot_was_set", "slot_was_not_set")


def read_e2e(file: Node, source: Source) -> None:
    """Add a scenario for each sound test case, and the faults of the others."""
    conftests = _conftests(source.path)
    fixtures = {name: node for each in (*conftests, file) for name, node in _by_name(each["fixtures"]).items()}
    metadata = _by_name(file["metadata"])
    stubs = _stubs_by_case(file["stub_custom_actions"])
    common, unused = stubs.pop("", {}), set(stubs)
    source.leave_out(*file.left_out("test_cases", "fixtures", "metadata", "stub_custom_actions", "version"))
    for case in file["test_cases"].items():
        with source.batch.faults.gathering():
            name = case["test_case"].text()
            unused.discard(prefix := name.replace(" ", "_"))
            own = (_by_name(_looked_up(each, fixtures, "fixture")) for each in case["fixtures"].items())
            setup = present(
                initial_slots={slot: node.value for each in own for slot, node in each.items()},
                metadata=_metadata_of(case, metadata),
                stub_custom_actions=common | stubs.get(prefix, {}),
            )
            _script(case, metadata).finish(source, name=name, setup=setup)
    if unused:
        source.leave_out(f"the stubs for {quoted(sorted(unused))} fit no test case of this file, and were left out")
    for key in dict.fromkeys(key for each in conftests for key in each.entries() if key != "fixtures"):
        mend = "; name the judge as evaluation.llm in eval/conftest.yml" if key == "llm_judge" else ""
        source.leave_out(f'"{key}" of conftest.yml was left out{mend}')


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


def _metadata_of(owner: Node, known: dict[str, Node]) -> dict[str, Any]:
    given = owner["metadata"]
    found = given if isinstance(given.value, dict | None) else _looked_up(given, known, "metadata")
    return {key: node.value for key, node in found.entries().items()}


def _stubs_by_case(section: Node) -> dict[str, dict[str, Any]]:
    """A stub's key is `case::action`, or the action alone for every case."""
    stubs: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, stub in section.entries().items():
        case, _, action = key.rpartition("::")
        stubs[case.replace(" ", "_")][action] = stub.value
    return stubs


def _script(case: Node, metadata: dict[str, Node]) -> Script:
    script = Script(case.line, case.left_out("test_case", "steps", "fixtures", "metadata"))
    steps = case["steps"].items()
    for step in steps:
        script.notes += step.left_out(*_USER_KEYS, *_EXPECTATIONS)
    first = next((index for index, step in enumerate(steps) if "user" in step), None)
    if first is None:
        raise case.refusal(f'the test case "{case["test_case"].text()}" has no "user" step; add one')
    # The first step's checks see the start-up too, so what is expected before the first message joins them.
    steps.insert(0, steps.pop(first))
    for step in steps:
        if "user" in step:
            script.add(present(user=step["user"].text(), metadata=_metadata_of(step, metadata)), step.line)
        _expect(step, script)
    plain = [key for step in steps for key in step.entries() if key in _EXPECTATIONS]
    if plain and any(step["assertions"].value for step in steps):
        script.notes.append(f"Rasa ignores the {quoted(plain)} steps of a case with assertions; here they count too")
    return script


def _expect(step: Node, script: Script) -> None:
    for assertion in step["assertions"].items():
        script.expect(assertion.value, assertion.line)
    ordered = step["assertion_order_enabled"]
    if not isinstance(ordered.value, bool | None):
        raise ordered.refusal('"assertion_order_enabled" must be true or false')
    if ordered.value:
        _keep_order(step["assertions"], script)
    for key, node in step.entries().items():
        if key in ("slot_was_set", "slot_was_not_set"):
            for slot in step.slots(key):
                script.expect({key: [slot]}, node.line)
        elif key in ("utter", "bot"):
            check = {"bot_uttered": {"utter_name" if key == "utter" else "text": node.text()}}
            script.expect(check, node.line)
            # A message that is listed twice must be sent twice.
            if (times := script.steps[-1]["assertions"].count(check)) > 1:
                script.expect({"sequencing": [check] * times}, node.line)


def _keep_order(assertions: Node, script: Script) -> None:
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
    if unordered and len(assertions.items()) > 1:
        note = f"{quoted(unordered)} below line {assertions.line} has no place in the order, and sees the whole turn"
        script.notes.append(note)
