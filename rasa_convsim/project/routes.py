"""Where intents lead, as far as a project's rules and stories show it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rasa_convsim.project.sections import as_list, as_map, items_of, names_in


@dataclass(frozen=True)
class Prompt:
    """A response after which a story waits for an intent that runs or ends a form, such as "shall we go on?"."""

    after: tuple[str, ...]
    """The intents that bring it about."""
    response: str
    answer: str
    form: str | None
    """The form that the answer runs; None if it cancels the active one."""
    mid_form: bool


@dataclass(frozen=True)
class Routes:
    """The links between intents and forms."""

    starts: Mapping[str, tuple[str, ...]]
    """For each intent, the forms that it starts."""
    follows: Mapping[str, tuple[str, ...]]
    """For each form, the forms that start when it ends."""
    cancelling: tuple[tuple[str, ...], ...]
    """Each row of intents that ends a form early, such as "stop" and then "deny" to "shall we go on?"."""
    answered: frozenset[str]
    """The intents that get a reply of their own, so that they are more than an answer to a form."""
    replies: Mapping[str, tuple[str, ...]]
    """For each intent, the actions that follow it."""
    prompts: tuple[Prompt, ...]
    tales: "tuple[Tale, ...]" = ()

    def starting(self, flow: str) -> list[str]:
        """The intents that start this flow."""
        return [intent for intent, flows in self.starts.items() if flow in flows]

    def onward(self, flows: Iterable[str]) -> list[str]:
        """These flows, and all that they lead to."""
        found = list(flows)
        for flow in found:
            found += [later for later in self.follows.get(flow, ()) if later not in found]
        return found


@dataclass(frozen=True)
class Stretch:
    """The steps from one user message to the next."""

    intents: list[str]
    active: str | None
    steps: list[dict[str, Any]]
    previous: "Stretch | None" = None
    entities: tuple[str, ...] = ()
    """Those that the message must have."""

    @property
    def actions(self) -> list[str]:
        return [str(step["action"]) for step in self.steps if "action" in step]

    @property
    def strays(self) -> bool:
        """A form is active, and the message is dealt with outside it."""
        return bool(self.intents and self.active and self.active not in self.actions)

    @property
    def cancels(self) -> bool:
        ends_loop = any("active_loop" in step and step["active_loop"] is None for step in self.steps)
        return "action_deactivate_loop" in self.actions or (self.strays and ends_loop)

    def ways_here(self) -> list[tuple[str, ...]]:
        """The intents that the user says from leaving the form up to this stretch."""
        before = self.previous.ways_here() if self.previous and self.previous.strays else [()]
        return [(*way, intent) for way in before[:1] for intent in self.intents]

    def prompts(self, form: str | None) -> list[Prompt]:
        """This stretch, which runs the form or else cancels, as the answer to what was said just before."""
        before = self.previous
        if not (before and before.actions and before.actions[-1].startswith("utter_")):
            return []
        return [Prompt(tuple(before.intents), before.actions[-1], each, form, before.strays) for each in self.intents]


@dataclass(frozen=True)
class Tale:
    """One rule or story."""

    name: str
    is_rule: bool
    slots: Mapping[str, Any]
    """What its condition asks of slots; `...` stands for any value."""
    outside_forms: bool
    """It holds only while no form is active."""
    stretches: tuple[Stretch, ...]
    """The first is whatever stands before the first message."""


def read_routes(files: Iterable[dict[str, Any]], forms: Collection[str]) -> Routes:
    """Walk every rule and story."""
    starts: dict[str, list[str]] = defaultdict(list)
    follows: dict[str, list[str]] = defaultdict(list)
    cancelling: list[tuple[str, ...]] = []
    answered: set[str] = set()
    replies: dict[str, list[str]] = defaultdict(list)
    prompts: list[Prompt] = []
    tales = tuple(map(_tale, items_of(files, "rules", "stories")))
    for stretch in (stretch for tale in tales for stretch in tale.stretches):
        actions = stretch.actions
        ran = list(dict.fromkeys(action for action in actions if action in forms))
        for earlier, later in pairwise(ran):
            # Going back to a form that was interrupted does not make it a sequel.
            if later != stretch.active:
                follows[earlier].append(later)
        if ran or stretch.cancels:
            prompts += stretch.prompts(ran[0] if ran else None)
        for intent in stretch.intents:
            replies[intent] += actions
            if ran and ran[0] != stretch.active:
                starts[intent].append(ran[0])
        if stretch.cancels and not ran:
            cancelling += stretch.ways_here()
        if actions and actions[0] != stretch.active:
            answered.update(stretch.intents)
    return Routes(
        starts=_unique(starts),
        follows=_unique(follows),
        cancelling=tuple(dict.fromkeys(cancelling)),
        answered=frozenset(answered),
        replies=_unique(replies),
        prompts=tuple(dict.fromkeys(prompts)),
        tales=tales,
    )


def _tale(story: dict[str, Any]) -> Tale:
    conditions = [as_map(condition) for condition in as_list(story.get("condition"))]
    slots: dict[str, Any] = {}
    for entry in (entry for condition in conditions for entry in as_list(condition.get("slot_was_set"))):
        slots |= entry if isinstance(entry, dict) else {str(entry): ...}
    outside = bool(story.get("conversation_start")) or any(each.get("active_loop", "") is None for each in conditions)
    name = str(story.get("rule") or story.get("story") or "")
    return Tale(name, "rule" in story, slots, outside, tuple(_stretches(story)))


def _stretches(story: dict[str, Any]) -> Iterator[Stretch]:
    conditions = map(as_map, as_list(story.get("condition")))
    active = next((condition["active_loop"] for condition in conditions if "active_loop" in condition), None)
    stretch = Stretch([], active, [])
    for step in map(as_map, as_list(story.get("steps"))):
        intents = [name for option in as_list(step.get("or", step)) for name in names_in(as_map(option).get("intent"))]
        if intents:
            yield stretch
            stretch = Stretch(intents, active, [], stretch, tuple(names_in(step.get("entities"))))
        else:
            stretch.steps.append(step)
            active = step.get("active_loop", active)
    yield stretch


def _unique(lists: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    return {key: tuple(dict.fromkeys(items)) for key, items in lists.items()}
