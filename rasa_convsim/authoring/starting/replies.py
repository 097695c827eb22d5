"""Scenarios for what needs no form: rules that answer an intent, FAQs, and stories."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from rasa_convsim.authoring.starting.drafts import Data, Draft, Omission, in_words, present
from rasa_convsim.authoring.starting.exchanges import (
    depends_on_code,
    evidence,
    falls_back,
    from_the_start,
    holds,
    in_order,
    reaction,
    step_for,
    to_set_up,
)
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.project import Example
from rasa_convsim.project.routes import Stretch, Tale
from rasa_convsim.users.wish import yes_and_no

MOST = 25
"""Of one FAQ's topics, and of stories: a first suite should be one that somebody reads."""


def reply_scenarios(survey: Survey) -> Iterator[Draft | Omission]:
    """One for each intent that a rule answers, then one for each story."""
    tales = list(from_the_start(survey))
    rules = [tale for tale in tales if tale.is_rule]
    for rule in rules:
        yield from _of_rule(survey, rule, rules)
    yield from _of_stories(survey, [tale for tale in tales if not tale.is_rule], rules)


def _of_rule(survey: Survey, rule: Tale, rules: Sequence[Tale]) -> Iterator[Draft | Omission]:
    project, stretch = survey.project, rule.stretches[1]
    if stretch.cancels or falls_back(stretch.actions) or not project.domain.forms.keys().isdisjoint(stretch.actions):
        return
    # An answer means nothing without its question.
    intents = [each for each in stretch.intents if each not in {*yes_and_no(project), "inform", "nlu_fallback"}]
    if len(intents) < len(stretch.intents):
        return
    preset = to_set_up(project, rule)
    for intent in intents[:1] if preset else intents:
        topics = list(dict.fromkeys(example.intent for example in project.examples_of(intent)))
        if reason := _obstacle(survey, rule, intent, preset):
            yield Omission(subject=f'the rule "{rule.name}" for {intent}', reason=reason)
        elif not any(_overrides(survey, other, rule, intent, preset or {}) for other in rules):
            yield from (_reply(survey, rule, topic, preset or {}) for topic in topics[:MOST])
            if topics[MOST:]:
                yield Omission(subject=f"{len(topics[MOST:])} topics of {intent}", reason=f"only {MOST} are written")


def _obstacle(survey: Survey, rule: Tale, intent: str, preset: Data | None) -> str | None:
    stretch = rule.stretches[1]
    if not any(_fits(example, stretch) for example in survey.project.examples_of(intent)):
        return "no NLU example fits it"
    if preset is None or any("slot_was_set" in step for step in stretch.steps[: not stretch.entities]):
        return "it rests on a slot for which no value is known"
    return None if evidence(survey, stretch.actions) else "it gives no response and runs no custom action"


def _fits(example: Example, stretch: Stretch) -> bool:
    return bool(example.text()) and {each.entity for each in example.mentions} >= set(stretch.entities)


def _overrides(survey: Survey, other: Tale, rule: Tale, intent: str, preset: Data) -> bool:
    """Of two rules that fit, Rasa follows the more particular."""
    fits = all(holds(survey.project, slot, value, preset) for slot, value in other.slots.items())
    return intent in other.stretches[1].intents and fits and len(other.slots) > len(rule.slots)


def _reply(survey: Survey, rule: Tale, intent: str, preset: Data) -> Draft:
    stretch = rule.stretches[1]
    examples = [each for each in survey.project.examples if each.intent == intent]
    fitting = [each for each in examples if _fits(each, stretch)] or examples
    # An action or a response may need what the message names.
    text = max(fitting, key=lambda example: len(example.mentions)).text()
    assertions = in_order(evidence(survey, stretch.actions, intent))
    # The offline user would try to answer a question, with no facts for that, and would insist after a refusal.
    asks = any(action.startswith("utter_ask_") or action in survey.custom_actions for action in stretch.actions)
    scripted = asks or bool(preset)
    when = "".join(f" when {slot} is {str(value).lower()}" for slot, value in preset.items())
    scenario = present(
        name=f"{in_words(intent).capitalize()} gets its reply{when}",
        tags=["replies"],
        simulation_context=f'You say something like "{text}", read the reply and leave.',
        user=None if scripted else {"wants": intent, "opening": text},
        steps=[{"user": text}] if scripted else None,
        setup=present(initial_slots=preset),
        goals={"assertions": assertions, "detectors": "fail"},
    )
    return Draft(f"reply {intent}{when}", f'From the rule "{rule.name}".', scenario)


def _of_stories(survey: Survey, stories: Sequence[Tale], rules: Sequence[Tale]) -> Iterator[Draft | Omission]:
    ruled = {intent for rule in rules for intent in rule.stretches[1].intents}
    scripts = [(story, _script(survey, story, stories)) for story in stories]
    kept: list[tuple[Tale, list[Data]]] = []
    for story, steps in scripts:
        known = len(steps) == 1 and ruled.issuperset(story.stretches[1].intents)
        within = any(len(other) > len(steps) and other[: len(steps)] == steps for _, other in scripts)
        if any("assertions" in step for step in steps) and not (known or within or steps in (s for _, s in kept)):
            kept.append((story, steps))
    for story, steps in kept[:MOST]:
        said = ", then ".join(f'"{step["user"]}"' for step in steps)
        silent = any("assertions" not in step for step in steps)
        scenario = {
            "name": f"The story goes as written: {story.name}",
            "tags": ["stories"],
            "simulation_context": f"You say {said}.",
            "steps": steps,
            "goals": {"detectors": {"placeholder": "fail"} if silent else "fail"},
        }
        whole = len(steps) == len(story.stretches) - 1
        extent = "" if whole else ", as far as it needs no form and rests on no action's result"
        yield Draft(f"story {story.name}", f'From the story "{story.name}"{extent}.', scenario)
    if kept[MOST:]:
        yield Omission(subject=f"{len(kept[MOST:])} stories", reason=f"only {MOST} are written")


def _script(survey: Survey, story: Tale, stories: Sequence[Tale]) -> list[Data]:
    steps: list[Data] = []
    for length, stretch in enumerate(story.stretches[1:], 1):
        step = step_for(survey, stretch)
        if not step or falls_back(stretch.actions) or _is_disputed(story, length, stories):
            break
        steps.append(step)
        if depends_on_code(stretch):
            break
    return steps


def _is_disputed(story: Tale, length: int, stories: Sequence[Tale]) -> bool:
    """Whether another story answers the same messages differently, for a reason that no message shows."""

    def said(tale: Tale) -> list[tuple[list[str], tuple[str, ...]]]:
        return [(each.intents, each.entities) for each in tale.stretches[1 : length + 1]]

    def sure(tale: Tale) -> list[str]:
        steps = takewhile(lambda step: "slot_was_set" not in step, reaction(tale.stretches[length]))
        return [str(step["action"]) for step in steps if "action" in step]

    return any(said(other) == said(story) and sure(other) != sure(story) for other in stories)
