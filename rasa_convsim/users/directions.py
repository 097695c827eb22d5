"""What the scenario and the project's files add to a brief, so that an LLM plays it as the offline user would."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rasa_convsim.conversation import Conversation, FlowChanged
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.users.guard.fact_rules import Facts
from rasa_convsim.users.guard.text_rules import stock_words, tokens
from rasa_convsim.users.protocol import Observation
from rasa_convsim.values import as_written


def with_glossary(briefing: Briefing) -> str:
    """The brief, and the project's words for each value in it that is a code which nobody says."""
    customer = briefing.scenario.user
    wrong = [value for each in customer.behaviours for value in (each.corrects or {}).values()] if customer else []
    values = {str(as_written(value)) for value in (*customer.facts.values(), *wrong)} if customer else set()
    words: dict[str, list[str]] = defaultdict(list)
    for mention in (mention for example in briefing.project.examples for mention in example.mentions):
        words[mention.value].append(mention.words)
    codes = sorted(
        value for value in values if words[value] and value.casefold() not in map(str.casefold, words[value])
    )
    return "\n".join([briefing.text, *(f'For {code}, say "{words[code][0]}".' for code in codes)])


def must_only_answer(briefing: Briefing, seen: Sequence[Observation]) -> bool:
    """Whether the open question would take one of the customer's behaviours for its answer, by the project's design."""
    customer, question = briefing.scenario.user, seen[-1].question
    if not (customer and question and question.flow):
        return False
    filling, asked = SlotFilling(briefing.project, briefing.project.tasks.task(customer.wants)), question.slot
    return any(
        (each.digresses and filling.mistakes_digression(asked, each.digresses))
        or (each.cancels is not None and any(filling.mistakes(asked, words) for words in each.cancels or [""]))
        or any(slot != asked and not filling.takes_correction(slot, asked) for slot in each.corrects or ())
        for each in customer.behaviours
    )


def says_no_farewell(briefing: Briefing, farewell: str) -> bool:
    """Whether a customer given as data leaves in silence: it was not told to say this, nor was NLU taught it."""
    words = stock_words(tokens(farewell), "farewell")
    if briefing.scenario.user is None or not words or not briefing.project.examples:
        return False
    texts = (briefing.text, *(example.text() for example in briefing.project.examples))
    return not any(words.intersection(tokens(text)) for text in texts)


def unplayed(briefing: Briefing, facts: Facts, seen: Sequence[Observation]) -> Iterator[str]:
    """The commands of the brief that were never sent, and the corrections that were never made."""
    sent = "\n".join(turn.sent.text for turn in seen if turn.sent)
    known = {"SetSlots", "restart", "session_start", *(briefing.project.names("intent") or ())}
    named = dict.fromkeys(re.findall(r"(?<![\w/])/(\w+)", briefing.text))
    yield from (f"/{name}" for name in named if name in known and f"/{name}" not in sent)
    yield from (f"corrects: {slot}" for slot in facts.never_wrong(seen))


def is_served(briefing: Briefing, conversation: Conversation) -> bool:
    """Whether the flow that a customer given as data wants is complete, and nothing that it has a fact for is asked."""
    customer, question = briefing.scenario.user, conversation.turns[-1].question
    if customer is None or (question and (question.flow or question.slot in customer.facts)):
        return False
    flows = briefing.project.tasks.task(customer.wants).flows
    return any(fact.flow in flows and fact.change == "completed" for _, fact in conversation.facts(FlowChanged))
