"""How a customer gets through a form and those that it leads to: as the files suggest, or as was seen."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from rasa_convsim.authoring.draft import Data, Line
from rasa_convsim.authoring.search import HappyPath, HappyPathSearch
from rasa_convsim.authoring.starting.steps import evidence, line_for, line_seen, to_set_up
from rasa_convsim.authoring.traces import held_in
from rasa_convsim.conversation import ActionRan, FlowChanged, Turn, alike
from rasa_convsim.project import Example, Project
from rasa_convsim.project.tasks import Start, Task
from rasa_convsim.users import Observation
from rasa_convsim.users.acts import Act
from rasa_convsim.users.candidates import Candidate, candidates, distinct
from rasa_convsim.users.filling import SlotFilling


@dataclass(frozen=True)
class PlannedQuestion:
    """A slot that may be asked for."""

    slot: str
    form: str
    values: tuple[Any, ...]
    """The best first."""
    trusted: tuple[Any, ...]
    """Those that were seen to be accepted, or that nothing can refuse. Any other is a guess."""
    sure: bool
    """Neither code nor a branch in the rules is likely to pass it over."""
    check: str | None = None
    """How much may be asserted: that the slot is "set", or that it holds the very "value"."""


@dataclass(frozen=True)
class FormPlan:
    """What the customer wants, says and can expect."""

    form: str
    wants: str
    intent: str
    filling: SlotFilling
    endings: Mapping[str, Sequence[Data]]
    """The forms that are sure to run, in order, each with the assertions on what follows it."""
    questions: tuple[PlannedQuestion, ...]
    facts: Mapping[str, Any]
    opening: str | None = None
    told: tuple[str, ...] = ()
    """The slots that the opening fills."""
    lead: tuple[Line, ...] = ()
    then: tuple[Line, ...] = ()
    preset: Data = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    """The words for questions that no slot names."""
    unknown: tuple[str, ...] = ()
    """The slots for which the files show nothing that NLU could extract."""

    @property
    def project(self) -> Project:
        return self.filling.project

    @property
    def is_flow(self) -> bool:
        """Whether it is CALM's, and so has no rules or NLU examples."""
        return self.form in self.project.domain.flows

    @property
    def asked(self) -> list[PlannedQuestion]:
        return [each for each in self.questions if each.slot not in self.told]

    def guesses(self, first: Data) -> list[str]:
        """The slots whose fact, or whose value that is given `first`, may rightly be refused."""
        values = ((q, given.get(q.slot, self.facts.get(q.slot))) for q in self.questions for given in (first, {}))
        return list(dict.fromkeys(q.slot for q, value in values if not any(alike(value, v) for v in q.trusted)))

    def opened_with(self, example: Example) -> "FormPlan":
        """The same, begun with these very words and so with their values."""
        given = {}
        for mention in example.mentions:
            kind, mappings = (mention.entity, mention.role), self.filling.mappings
            slots = [q.slot for q in self.questions if any((m.entity, m.role) == kind for m in mappings(q.slot))]
            # Rasa gives an entity that two slots share to neither, unless one of them was asked for.
            if len(slots) == 1 and self.filling.takes_up_front(slots[0]):
                given[slots[0]] = mention.value
        return replace(self, opening=example.text(), told=tuple(given), facts={**self.facts, **given})

    def fullest_opening(self) -> "FormPlan | None":
        """Begun with the example that gives the most, and the likeliest, values."""
        if self.is_flow:
            named = (q.slot for q in self.questions if q.sure and self.filling.takes_by_name(q.slot))
            told = tuple(slot for slot in named if not isinstance(self.facts.get(slot, False), bool))
            return replace(self, told=told) if told else None
        values, rated = {each.slot: each.values for each in self.questions}, []
        for example in self.project.examples_of(self.intent):
            plan = self.opened_with(example)
            ranks = [n for slot in plan.told for n, value in enumerate(values[slot]) if alike(value, plan.facts[slot])]
            others = [value for slot, value in self.facts.items() if slot not in plan.told]
            clashes = any(alike(plan.facts[slot], value) for slot in plan.told for value in others)
            unmarked = any(isinstance(part, str) and any(map(str.isdigit, part)) for part in example.parts)
            if 0 < len(ranks) == len(example.mentions) and not (clashes or unmarked):
                rated.append(((len(plan.guesses({})), -len(ranks), sum(ranks)), plan))
        return min(rated, key=lambda each: each[0])[1] if rated else None


def plan_from_files(project: Project, task: Task) -> FormPlan | None:
    """By the plainest start that a new conversation can reach; None if there is none."""
    for start in task.starts:
        lead, preset = [line_for(project, turn) for turn in start.lead], to_set_up(project, start.slots)
        if start.opens and preset is not None and all(lead) and not any(turn.depends_on_code for turn in start.lead):
            return replace(_planned(project, task, start, preset), lead=tuple(filter(None, lead)))
    return None


def _planned(project: Project, task: Task, start: Start, preset: Data) -> FormPlan:
    filling, endings, form = SlotFilling(project, replace(task, starts=(start,))), {}, task.name
    while form in project.domain.forms and form not in endings:
        actions = project.tasks.ending(form, [s for s in project.domain.forms[form] if _is_bool(project, s)])
        actions = list(project.domain.flows[form].ending) if form in project.domain.flows else actions
        endings[form], form = evidence(project, actions), next(reversed(actions), "")
    questions: dict[str, PlannedQuestion] = {}
    facts: dict[str, Any] = {}
    unknown = []
    extracts = any(part in name for name in project.components() for part in ("Duckling", "Spacy", "RegexEntity"))
    for flow in task.flows:
        validated = not {f"validate_{flow}", "action_validate_slot_mappings"}.isdisjoint(project.domain.actions)
        sure = flow in endings
        for slot in _slots_of(filling, flow, validated):
            if slot in questions or slot in preset or filling.fills_itself(slot):
                continue
            found, required = candidates(filling, slot, flow), slot in project.domain.forms[flow]
            questions[slot] = _question(filling, flow, slot, found, sure=sure and required, validated=validated)
            if required and found:
                free = (c for c in found if c.source == "intent" or not any(alike(c.value, v) for v in facts.values()))
                facts[slot] = next(free, found[0]).value
            takes_any = extracts or filling.kinds(slot) & {"from_text", "from_llm"}
            if required and not takes_any and all(each.is_made_up for each in found):
                unknown.append(slot)
            # A validator may drop the questions that follow a yes or no.
            sure = sure and not (validated and _is_bool(project, slot))
    plain = not (start.lead or start.entities) and project.tasks.started.get(start.intent) == (task.name,)
    wants = start.intent if plain else task.name
    plan = FormPlan(task.name, wants, start.intent, filling, endings, tuple(questions.values()), facts)
    plan, examples = replace(plan, preset=preset, unknown=tuple(unknown)), project.examples_of(start.intent)
    if not examples:
        return plan
    if plan.is_flow:
        # A flow's id may tell an LLM customer nothing.
        return replace(plan, opening=min(examples, key=lambda each: len(each.mentions)).text())
    if (example := project.nlu.example_with(start.intent, start.entities)) and not example.mentions:
        return plan if plain else plan.opened_with(example)
    return (not start.entities and plan.fullest_opening()) or plan.opened_with(example or examples[0])


def _question(
    filling: SlotFilling, form: str, slot: str, found: Sequence[Candidate], *, sure: bool, validated: bool
) -> PlannedQuestion:
    kinds, declared = filling.kinds(slot), filling.project.domain.slots[slot]
    # A made-up value is only a guess where an extractor has to find it.
    trusted = [c for c in found if "from_text" in kinds or not c.is_made_up]
    trusted = [c for c in trusted if c.source == "intent" or not validated]
    if "from_llm" in kinds:
        # A later step may send any other value back.
        trusted = [c for c in found if c.source in ("intent", "button") or c.value in declared.values]
    # What Duckling or a button delivers is not what was typed.
    duckling = any("Duckling" in name for name in filling.project.components())
    as_typed = trusted and found[0].source != "button" and (found[0].source == "intent" or not duckling)
    verbatim = as_typed and len(kinds) == 1 and "from_llm" not in kinds and declared.type != "list"
    sure = sure and filling.is_sure_to_be_asked(form, slot)
    check = None if validated or not sure else "value" if verbatim else "set"
    return PlannedQuestion(slot, form, _values(found), _values(trusted), sure, check)


def _slots_of(filling: SlotFilling, form: str, validated: bool) -> list[str]:
    """The slots that a form asks for, and those of no form that its validator may add."""
    domain = filling.project.domain
    required = {slot for slots in domain.forms.values() for slot in slots} if validated else domain.slots
    further = [s for s in domain.slots if s not in required and any(m.applies_in(form) for m in filling.mappings(s))]
    return [slot for slot in (*domain.forms[form], *further) if slot in domain.slots and domain.asker(form, slot)]


def _is_bool(project: Project, name: str) -> bool:
    slot = project.domain.slots.get(name)
    return slot is not None and (slot.type == "bool" or any(each.value is True for each in slot.mappings))


def _values(found: Iterable[Candidate | Act]) -> tuple[Any, ...]:
    return tuple(each.value for each in distinct(found))


def _ending_seen(project: Project, turn: Turn, form: str) -> list[Data]:
    """The actions after a form, up to the next; of a CALM flow, those since any other flow changed."""
    if form in (actions := turn.actions):
        own = list(takewhile(lambda name: name not in project.domain.forms, actions[actions.index(form) + 1 :]))
    else:
        end = next(f for f in turn.facts if isinstance(f, FlowChanged) and (f.flow, f.change) == (form, "completed"))
        last = takewhile(lambda f: not isinstance(f, FlowChanged), reversed(turn.facts[: turn.facts.index(end)]))
        own = [fact.name for fact in last if isinstance(fact, ActionRan)][::-1]
    return evidence(project, own, seen=True)


def plan_from_path(search: HappyPathSearch, path: HappyPath) -> FormPlan | None:
    """By a conversation that was finished; None if it filled no form."""
    project, exchanges = search.map.project, path.trace.exchanges()
    ends = [(form, each.turn) for each in exchanges[path.lead :] for form in each.turn.changed("completed")]
    if not ends:
        return None
    endings, last = {form: _ending_seen(project, turn, form) for form, turn in ends}, ends[-1][1].number
    request, questions, facts, answers = path.opening[-1], {}, {}, {}
    # A value that was taken, but ended the form early, cannot be corrected.
    worked = [pair for each in search.paths if each.complete or each is path for pair in each.answered]
    for each in exchanges[path.lead + 1 : last]:
        if (asking := search.map.asking(Observation.of(each.before))) is None or each.act.purpose != "answers":
            continue
        slot, value, held = asking.key, each.act.value, held_in(each.turn, asking.key)
        is_bare_payload = each.act.button and value == each.act.text[1:]
        if is_bare_payload or not (asking.flow and isinstance(value, str | int | float)):
            answers[slot] = each.act.text
        elif slot not in questions:
            accepted = distinct([each.act, *(act for asked, act in worked if asked == asking)])
            values = _values([*accepted, *(search.map.questions[asking].open if accepted[1:] else ())])
            # A date that was counted from today will be refused one day, and the customer must then find another.
            lasting = _values(act for act in accepted if act.source != "today")
            same = type(held) is type(value) and held == value and value in lasting
            check = "value" if same else "set" if held is not None else None
            questions[slot], facts[slot] = PlannedQuestion(slot, asking.flow, values, lasting, True, check), value
    form, intent = [*path.task.flows, *endings][0], request.intent or ""
    filling = SlotFilling(project, replace(path.task, flows=tuple(endings), starts=(Start(intent),)))
    plan = FormPlan(form, path.task.name, intent, filling, endings, tuple(questions.values()), facts, request.text)
    lines = tuple(line_seen(project, each) for each in exchanges)
    return replace(plan, lead=lines[: path.lead], then=lines[last:], answers=answers)
