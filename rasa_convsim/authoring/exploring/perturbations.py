"""The ways to disturb a conversation. Each comes as a list of wordings, of which the first that NLU gets is enough."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Any

from rasa_convsim.authoring.exploring.scope import Cue, Scope, number_in
from rasa_convsim.authoring.exploring.trial import Kind, OddAct, Perturbation, meant
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Exchange, extracted
from rasa_convsim.conversation import alike
from rasa_convsim.users.acts import NO_FORM, Act
from rasa_convsim.users.map import Asking

Wordings = list[Perturbation]

_WORDINGS = 3
_MOST_CHOICES = 31
_MOST_BUTTONS = 6
_MOST_STOPS = 5
_NUMBERS = {"zero": "0", "negative": "-5", "huge": "99999999999999999999"}
_FURTHER_NUMBERS = {"fraction": "0.001", "decimal comma": "1,5", "other digits": "\u0664\u0662"}
_TEXTS = {
    # Channels drop a message that is truly empty; a zero-width space is the nearest that arrives.
    "empty": "\u200b",
    "other script": "\u5c71\u7530 \u0418\u0432\u0430\u043d \U0001f642",
}
_FURTHER_TEXTS = {"very long": "lorem ipsum " * 50 + "dolor", "punctuation": "O'Neil & <Sons> 100%"}


@dataclass(frozen=True)
class Perturber:
    """Makes the perturbations of one twin."""

    scope: Scope
    twin: HappyPath

    def _instead(self, at: Exchange, acts: Iterable[Act], *then: Act, without: Iterable[Exchange] = ()) -> Wordings:
        """Each of the acts in place of the twin's. To say it ahead of that, put the twin's among those that follow."""
        dropped = {each.before.number: () for each in without}
        return [Perturbation(self.twin, {at.before.number: [act, *then], **dropped}) for act in acts]

    def _ending(self, turn: int, acts: Iterable[Act], *then: Act) -> Wordings:
        """After this turn each of the acts, and no more of the twin."""
        dropped = dict.fromkeys(range(turn, len(self.twin.trace.acts) + 1), ())
        return [Perturbation(self.twin, {**dropped, turn: [act, *then]}) for act in acts]

    def _sayings(self, intent: str, kind: Kind, **changes: Any) -> list[OddAct]:
        return [_odd(act, kind, **changes) for act in self.twin.map.wording.sayings(intent, "other")]

    def at_question(self, asking: Asking, at: Exchange) -> Iterator[Wordings]:
        yield from self._choices(asking, at)
        yield from self._side_questions(asking, at)
        yield from self.negations(at)
        yield from self._edges(at) if at.act.slot else ()
        if not asking.flow:
            yield from self.out_of_place(at.before.number)
            return
        yield self._stops(asking.flow, at)
        if "from_text" in self.twin.map.filling.kinds(asking.key):
            yield from self.out_of_place(at.before.number, asking.key)

    def _choices(self, asking: Asking, at: Exchange) -> Iterator[Wordings]:
        by_value: dict[str, list[Act]] = {}
        is_measure = self.scope.measure(self.twin.task, at) is not None
        # An example that has the value may be a question about it.
        asks = {each.text() for intent in self.scope.questions for each in self.scope.project.examples_of(intent)}
        for act in (each for each in self.twin.map.questions[asking].open if each.text not in asks):
            listed = act.source in ("given", "example", "lookup", "heard", "today") and not is_measure
            if (act.is_closed or listed) and not alike(act.value, at.act.value):
                by_value.setdefault(str(act.value).casefold(), []).append(_odd(act, "choices"))
        yield from (self._instead(at, acts[:_WORDINGS]) for acts in list(by_value.values())[:_MOST_CHOICES])

    def _edges(self, at: Exchange) -> Iterator[Wordings]:
        """All are typed, since a payload could carry what NLU never delivers."""
        slot, usual = str(at.act.slot), number_in(at.act.value)
        kinds, measure = self.twin.map.filling.kinds(slot), self.scope.measure(self.twin.task, at)
        edges = dict(_TEXTS)
        if not kinds <= {"from_intent"}:
            edges |= _NUMBERS | ({} if usual is None else _FURTHER_NUMBERS)
            edges |= {} if kinds == {"from_entity"} else _FURTHER_TEXTS
            if isinstance(word := at.act.value, str) and word.isalpha():
                edges["other case"] = word.title() if word.islower() else word.lower()
        if usual is not None and measure in ("money", "payment"):
            edges["cents"] = f"{int(usual) + 1}.37"
        for edge, value in edges.items():
            kind: Kind = "amounts" if measure and edge in ("zero", "negative", "cents") else "edge values"
            texts = dict.fromkeys([self.twin.map.wording.answer(slot, value) if value.isprintable() else value, value])
            acts = (OddAct(text, "other", slot=slot, value=value, at=slot, kind=kind, detail=edge) for text in texts)
            yield self._instead(at, acts)

    def _stops(self, flow: str, at: Exchange) -> Wordings:
        """Every way out in turn, with "yes" and "no" for an "are you sure?". Once out, it does the task anew."""
        tasks, slot, phrases = self.scope.project.tasks, at.act.at, self.scope.phrases("stop")
        yes, no = ([each for each in sorted(side) if tasks.can_be_said(each)][:1] for side in (tasks.yes, tasks.no))

        def stop(intent: str, detail: str = "") -> list[OddAct]:
            return self._sayings(intent, "ways to stop", purpose="cancels", at=slot, detail=detail)

        words = [OddAct(text, "cancels", at=slot, kind="ways to stop") for text in phrases[:_MOST_STOPS]]
        if ways_out := self.scope.ways_out_of(flow):
            (own, *rest), *others = ways_out
            first, then = stop(own, "way out"), [act for intent in rest for act in stop(intent, "way out")[:1]]
            then += [act for intent in chain(yes, [own], no, *others) for act in stop(intent)[:1]] + words
        else:
            first = [replace(act, detail="way out") for act in words[:1]]
            then = [act for intent in no for act in stop(intent)[:1]] + words[1:]
        request, *answers = self.twin.trace.acts
        return self._ending(at.before.number, first, *then, replace(request, at=NO_FORM), *answers)

    def _side_questions(self, asking: Asking, at: Exchange) -> Iterator[Wordings]:
        tasks, values = self.scope.project.tasks, meant(self.twin.before(at))
        for intent in self.scope.questions:
            texts = self.twin.map.wording.rivalling(intent, values)[:_WORDINGS]
            acts = (OddAct(t, "digresses", intent, at=at.act.at, kind="side questions with a value") for t in texts)
            yield self._instead(at, acts, at.act)
        for intent in self.scope.asides(asking.flow) if asking.flow else ():
            turns = [turn for turn in tasks.resumptions(intent) if asking.flow in turn.forms]
            resuming = [Act(f"/{turn.intents[0]}", "repeats", turn.intents[0]) for turn in turns[:1]]
            acts_ = self._sayings(intent, "side questions", purpose="digresses", at=at.act.at)
            yield self._instead(at, acts_, *resuming, at.act)

    def out_of_place(self, turn: int, slot: str = NO_FORM) -> Iterator[Wordings]:
        """Each intent at a free-text question, or outside forms each whose reply no rule settles."""
        scope = self.scope
        for intent in scope.sayable if slot else scope.unsettled:
            kind: Kind = "calls for a person" if slot and intent in scope.for_a_person else "intents out of place"
            yield self._ending(turn, self._sayings(intent, kind, at=slot))
        for text in scope.phrases("wants_person") if slot and not scope.for_a_person else ():
            yield self._ending(turn, [OddAct(text, "other", at=slot, kind="calls for a person")])

    def negations(self, at: Exchange) -> Iterator[Wordings]:
        intent = at.turn.understood and (at.turn.understood.topic or at.turn.understood.intent)
        for text in self.scope.negated(intent or "")[:_WORDINGS]:
            yield self._ending(at.before.number, [OddAct(text, "other", at=at.act.at, kind="negations", detail=text)])

    def retellings(self) -> Iterator[Wordings]:
        """The same values in another order, or after others that are taken back."""
        filling, wording, twin = self.twin.map.filling, self.twin.map.wording, self.twin
        named = [each for each in twin.answers if extracted(each.turn, each.act.value)]
        named = [each for each in named if not any(filling.confuses(str(each.act.slot), s) for s in twin.task.slots)]
        asked = [each for each in twin.trace.exchanges(twin.lead + 1) if each.act.at is not None]
        for earlier, later in combinations(asked, 2):
            flow, later_flow = (each.before.question and each.before.question.flow for each in (earlier, later))
            if earlier in named and later_flow in (flow, None) and "from_text" not in filling.kinds(later.act.at or ""):
                yield from self._corrections(earlier, later)
            slot, open_ = str(later.act.slot), str(earlier.act.at)
            if later in named and flow and flow == later_flow and filling.takes_entity(slot, open_):
                word = wording.afterthought if filling.takes_by_name(slot) else wording.answer
                texts = dict.fromkeys(word(slot, later.act.value) for _ in range(_WORDINGS))
                acts = (OddAct(t, "other", at=open_, kind="early answers", gives=meant([later.act])) for t in texts)
                yield self._instead(earlier, acts, earlier.act, without=[later])
        # Where a story asks something before its form, a value in the request may make that question needless.
        request = twin.trace.exchange(twin.lead + 1)
        first = request.turn.changed("started")[:1] if request else []
        named = [each for each in named if each.before.question and [each.before.question.flow] == first]
        possible = [each for each in named if filling.takes_up_front(str(each.act.slot))]
        if request and any(map(self.scope.project.examples_of, twin.task.intents)):
            for told in [*([each] for each in possible), *([possible] if possible[1:] else [])]:
                values = meant(each.act for each in told)
                texts = dict.fromkeys(wording.request(values, list(values)) for _ in range(_WORDINGS))
                acts = (OddAct(text, "opens", request.act.intent, kind="early answers", gives=values) for text in texts)
                yield self._instead(request, acts, without=told)

    def _corrections(self, told: Exchange, at: Exchange) -> Iterator[Wordings]:
        """Another value first, and the twin's later, so that it should end as the twin does."""
        slot, new, wording = str(told.act.slot), told.act.value, self.twin.map.wording
        taken = (act for record in self.twin.map.questions.values() for act in record.accepted if act.slot == slot)
        if (old := next((act for act in taken if not alike(act.value, new)), None)) is None:
            return
        words = {"old": wording.spelt(slot, old.value), "new": wording.spelt(slot, new)}
        rows = [[phrase.format(**words)] for phrase in self.scope.phrases("replaces")]
        rows.append(list(dict.fromkeys(wording.answer(slot, new, correcting=True) for _ in range(_WORDINGS))))
        for order, texts in enumerate(rows):
            fix = OddAct("", "corrects", at=at.act.at, kind="corrections", detail=f"{slot} {order}", gives={slot: new})
            edits = ({at.before.number: [replace(fix, text=text), at.act], told.before.number: [old]} for text in texts)
            yield [Perturbation(self.twin, each) for each in edits]

    def commands(self) -> Iterator[Wordings]:
        """The request, after or with a payload that fills a slot which no customer is meant to fill."""
        request = self.twin.trace.acts[0]
        for slot, mapping, value in self.scope.guards:
            intent = request.intent if mapping.entity and mapping.allows(request.intent or "") else None
            if not alike(self.twin.trace.turns[1].slots.get(slot), value) and (intent or mapping.intents):
                values = json.dumps({mapping.entity: value}, ensure_ascii=False) if mapping.entity else ""
                text = f"/{intent or mapping.intents[0]}{values}"
                act = OddAct(text, "other", kind="typed commands", detail=slot, gives={slot: value})
                yield self._ending(0, [act], *([] if intent else [request]))

    def further_tasks(self, others: Sequence[HappyPath]) -> Iterator[Wordings]:
        """The task once more after its end, and other tasks at its last question."""
        first, *rest = self.twin.trace.acts
        yield self._ending(len(self.twin.trace.acts), [_odd(first, "further tasks")], *rest)
        for at in self.twin.answers[-1:]:
            for first, *rest in (other.trace.acts for other in others):
                yield self._instead(at, [_odd(first, "further tasks")], *rest, at.act)

    def onward(self, cues: Iterable[Cue], *, buttons: bool) -> Iterator[Wordings]:
        """These next messages of stories, and the buttons that are on offer."""
        trace = self.twin.trace
        for intent, entities in cues:
            sayings = self.twin.map.wording.sayings(intent, "other" if trace.acts else "opens", entities)
            yield self._ending(len(trace.acts), (_odd(act, "story steps") for act in sayings))
        turn = trace.ending[0] if self.twin.task.flows else trace.last
        offered = [button for said in turn.replies for button in said.buttons if self.scope.may_press(button)]
        for button in offered[:_MOST_BUTTONS] if buttons else ():
            yield self._ending(turn.number, [_odd(Act.pressing(button, "other"), "story steps")])


def _odd(act: Act, kind: Kind, **changes: Any) -> OddAct:
    return OddAct(**{**vars(act), "kind": kind, **changes})
