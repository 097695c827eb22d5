"""How a customer gets through a form and those that it leads to: as the files suggest, or as was seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from rasa_convsim.authoring.draft import Data, Line
from rasa_convsim.authoring.search import HappyPath, HappyPathSearch
from rasa_convsim.authoring.starting.steps import evidence, line_for, line_seen, to_set_up
from rasa_convsim.authoring.traces import actions_in, changed, held_in
from rasa_convsim.conversation import ActionRan, FlowChanged, Turn, alike
from rasa_convsim.project import Example, Project
from rasa_convsim.project.tasks import Start, Task
from rasa_convsim.users import Observation
from rasa_convsim.users.acts import Act
from rasa_convsim.users.candidates import Candidate, candidates, distinct
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.users.map import Asking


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
        if self.form in self.filling.project.domain.flows:
            named = (q.slot for q in self.questions if q.sure and self.filling.takes_by_name(q.slot))
            told = tuple(slot for slot in named if not isinstance(self.facts.get(slot, False), bool))
            return replace(self, told=told) if told else None
        values, rated = {each.slot: each.values for each in self.questions}, []
        for example in self.filling.project.examples_of(self.intent):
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
            found, kinds = candidates(filling, slot, flow), filling.kinds(slot)
            required = slot in project.domain.forms[flow]
            # A made-up value is only a guess where an extractor has to find it.
            trusted = [c for c in found if c.source not in ("made_up", "today") or "from_text" in kinds]
            trusted = [c for c in trusted if c.source == "intent" or not validated]
            if by_llm := "from_llm" in kinds:
                # A later step may send any other value back.
                trusted = [
                    c for c in found if c.source in ("intent", "button") or c.value in project.domain.slots[slot].values
                ]
            asked = sure and required and filling.is_sure_to_be_asked(flow, slot)
            verbatim = (
                not by_llm
                and len(kinds) == 1
                and bool(trusted)
                and not any(each.source == "button" for each in found[:1])
            )
            verbatim = verbatim and project.domain.slots[slot].type != "list" and not _converts(project, found)
            check = None if validated or not asked else "value" if verbatim else "set"
            questions[slot] = PlannedQuestion(slot, flow, _values(found), _values(trusted), asked, check)
            if required and found:
                free = (c for c in found if c.source == "intent" or not any(alike(c.value, v) for v in facts.values()))
                facts[slot] = next(free, found[0]).value
            if required and not (
                extracts or by_llm or "from_text" in kinds or any(c.source not in ("made_up", "today") for c in found)
            ):
                unknown.append(slot)
            # A validator may drop the questions that follow a yes or no.
            sure = sure and not (validated and _is_bool(project, slot))
    plain = not (start.lead or start.entities) and project.tasks.started.get(start.intent) == (task.name,)
    wants = start.intent if plain else task.name
    plan = FormPlan(task.name, wants, start.intent, filling, endings, tuple(questions.values()), facts, preset=preset)
    plan, example = replace(plan, unknown=tuple(unknown)), project.nlu.example_with(start.intent, start.entities)
    if task.name in project.domain.flows:
        return plan
    if (example and not example.mentions) or not project.examples_of(start.intent):
        return plan.opened_with(example) if example and not plain else plan
    fullest = None if start.entities else plan.fullest_opening()
    return fullest or plan.opened_with(example or project.examples_of(start.intent)[0])


def _slots_of(filling: SlotFilling, form: str, validated: bool) -> list[str]:
    """The slots that a form asks for, and those of no form that its validator may add."""
    domain = filling.project.domain
    required = {slot for slots in domain.forms.values() for slot in slots} if validated else domain.slots
    further = [s for s in domain.slots if s not in required and any(m.applies_in(form) for m in filling.mappings(s))]
    return [slot for slot in (*domain.forms[form], *further) if slot in domain.slots and domain.asker(form, slot)]


def _converts(project: Project, found: Sequence[Candidate]) -> bool:
    """What Duckling delivers is not what was typed."""
    return any("Duckling" in name for name in project.components()) and found[0].source != "intent"


def _is_bool(project: Project, name: str) -> bool:
    slot = project.domain.slots.get(name)
    return slot is not None and (slot.type == "bool" or any(each.value is True for each in slot.mappings))


def _values(found: Sequence[Candidate]) -> tuple[Any, ...]:
    return tuple(each.value for each in found)


def _last_steps(turn: Turn, flow: str) -> list[str]:
    """The actions with which a CALM flow ended: those since any other flow changed."""
    actions: list[str] = []
    for fact in turn.facts:
        if isinstance(fact, FlowChanged) and (fact.flow, fact.change) == (flow, "completed"):
            break
        actions = (
            [*actions, fact.name] if isinstance(fact, ActionRan) else [] if isinstance(fact, FlowChanged) else actions
        )
    return actions


def plan_from_path(search: HappyPathSearch, path: HappyPath) -> FormPlan | None:
    """By a conversation that was finished; None if it filled no form."""
    project, exchanges = search.map.project, list(path.trace.exchanges())
    endings: dict[str, list[Data]] = {}
    for each in exchanges[path.lead :]:
        for form in changed(each.turn, "completed"):
            actions, last = actions_in(each.turn), each.turn.number
            after = actions[actions.index(form) + 1 :] if form in actions else _last_steps(each.turn, form)
            endings[form] = evidence(
                project, takewhile(lambda name: name not in project.domain.forms, after), seen=True
            )
    if not endings:
        return None
    request = exchanges[path.lead]
    filling = SlotFilling(project, replace(path.task, flows=tuple(endings), starts=(Start(request.act.intent or ""),)))
    questions, facts, answers = {}, {}, {}
    # A value that was taken, but ended the form early, cannot be corrected.
    given: dict[Asking, list[Act]] = {}
    for asked, act in (pair for each in search.paths if each.complete or each is path for pair in each.answered):
        given.setdefault(asked, []).append(act)
    for each in exchanges[path.lead + 1 : last]:
        if (asking := search.map.asking(Observation.of(each.before))) is None or each.act.purpose != "answers":
            continue
        record, slot, value = search.map.questions[asking], asking.key, each.act.value
        if not (asking.flow and isinstance(value, str | int | float)) or (
            each.act.button and value == each.act.text[1:]
        ):
            answers[slot] = each.act.text
        elif slot not in questions:
            accepted = distinct(Candidate(act.value, act.source) for act in (each.act, *given.get(asking, ())))
            untried = [Candidate(act.value, act.source) for act in record.open if accepted[1:]]
            values = _values(distinct([*accepted, *untried]))
            held = held_in(each.turn, slot)
            # A date that was counted from today will be refused one day, and the customer must then find another.
            lasting = _values([candidate for candidate in accepted if candidate.source != "today"])
            same = type(held) is type(value) and held == value and value in lasting
            check = "value" if same else "set" if held is not None else None
            questions[slot] = PlannedQuestion(slot, asking.flow, values, lasting, True, check)
            facts[slot] = value
    return FormPlan(
        path.task.flows[0] if path.task.flows else next(iter(endings)),
        path.task.name,
        request.act.intent or "",
        filling,
        endings,
        tuple(questions.values()),
        facts,
        opening=request.act.text,
        lead=tuple(line_seen(project, each) for each in exchanges[: path.lead]),
        then=tuple(line_seen(project, each) for each in exchanges[last:]),
        answers=answers,
    )
