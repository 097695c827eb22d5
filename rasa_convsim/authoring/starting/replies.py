"""Scenarios for what needs no form: rules that answer an intent, FAQs, and stories."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from pathlib import Path

from rasa_convsim.authoring.draft import Data, Line, ScenarioDraft, present
from rasa_convsim.authoring.starting.steps import Omission, evidence, in_order, in_words, line_for, to_set_up
from rasa_convsim.project import Example, Project
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.project.stories import Story, StoryTurn

MOST = 25
"""Of one FAQ's topics, and of stories: a first suite should be one that somebody reads."""


def reply_scenarios(project: Project) -> Iterator[ScenarioDraft | Omission]:
    """One for each intent that a rule answers, then one for each story."""
    stories, rules = [story for story in project.stories.joined if story.opens], defaultdict(list)
    for rule in (story for story in stories if story.is_rule):
        for intent in rule.turns[1].intents:
            rules[intent].append(rule)
    for intent, own in rules.items():
        yield from (found for rule in own for found in _of_rule(project, rule, intent, own))
    # With no policies named, Rasa chooses some that learn stories.
    if project.components("policies") != ["RulePolicy"]:
        yield from _of_stories(project, [story for story in stories if not story.is_rule], set(rules))


def _of_rule(project: Project, rule: Story, intent: str, rivals: Sequence[Story]) -> Iterator[ScenarioDraft | Omission]:
    turn, preset = rule.turns[1], to_set_up(project, rule.slots)
    # An answer means nothing without its question.
    answers = any(each in project.tasks.closed or each in ("inform", "nlu_fallback") for each in turn.intents)
    if answers or turn.cancels or turn.forms or FALLBACKS & set(turn.actions) or (preset and intent != turn.intents[0]):
        return
    examples: dict[str, list[Example]] = defaultdict(list)
    for each in project.examples_of(intent):
        if each.text() and {mention.entity for mention in each.mentions} >= set(turn.entities):
            examples[each.intent].append(each)
    reason = None
    if not examples:
        reason = "no NLU example fits it"
    elif preset is None or any("slot_was_set" in step for step in turn.steps[: not turn.entities]):
        reason = "it rests on a slot for which no value is known"
    elif not evidence(project, turn.actions):
        reason = "it gives no response and runs no custom action"
    if reason or preset is None:
        yield Omission(subject=f'the rule "{rule.name}" for {intent}', reason=str(reason))
    # Of two rules that fit, Rasa follows the more particular.
    elif not any(
        len(r.slots) > len(rule.slots) and project.domain.unmet(r.slots).items() <= preset.items() for r in rivals
    ):
        yield from (_reply(project, rule, each, preset) for each in list(examples.values())[:MOST])
        if len(examples) > MOST:
            yield Omission(subject=f"{len(examples) - MOST} topics of {intent}", reason=f"only {MOST} are written")


def _reply(project: Project, rule: Story, examples: Sequence[Example], preset: Data) -> ScenarioDraft:
    # An action or a response may need what the message names.
    example = max(examples, key=lambda each: len(each.mentions))
    when = "".join(f" when {slot} is {str(value).lower()}" for slot, value in preset.items())
    name = f"{in_words(example.intent).capitalize()} gets its reply{when}"
    head = {"name": name, "tags": ["replies"], "setup": present(initial_slots=preset)}
    goals = {"assertions": in_order(evidence(project, rule.turns[1].actions, example.intent)), "detectors": "fail"}
    comment = f'From the rule "{rule.name}" ({_place(project, rule)}).'
    return ScenarioDraft(head, (Line(example.text()),), goals, f"reply {example.intent}{when}", comment)


def _of_stories(project: Project, stories: Sequence[Story], ruled: set[str]) -> Iterator[ScenarioDraft | Omission]:
    reactions: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    for story in stories:
        for said, turn in _beginnings(story):
            steps = takewhile(lambda s: "slot_was_set" not in s, dropwhile(lambda s: "action" not in s, turn.steps))
            reactions[said].add(tuple(str(step["action"]) for step in steps if "action" in step))
    scripts: dict[tuple[str, ...], tuple[Story, list[Line]]] = {}
    for story in stories:
        lines: list[Line] = []
        for said, turn in _beginnings(story):
            # Another story may answer the same messages differently, for a reason that no message shows.
            if not (line := line_for(project, turn)) or FALLBACKS & set(turn.actions) or len(reactions[said]) > 1:
                break
            lines.append(line)
            if turn.depends_on_code:
                break
        if any(line.checks for line in lines) and (lines[1:] or not ruled.issuperset(story.turns[1].intents)):
            scripts.setdefault(tuple(map(repr, lines)), (story, lines))
    within = {key[:length] for key in scripts for length in range(len(key))}
    kept = [script for key, script in scripts.items() if key not in within]
    for story, lines in kept[:MOST]:
        extent = ", as far as it needs no form and rests on no action's result" if story.turns[len(lines) + 1 :] else ""
        comment = f'From the story "{story.name}" ({_place(project, story)}){extent}.'
        yield scripted(f"The story goes as written: {story.name}", "stories", f"story {story.name}", lines, comment)
    if kept[MOST:]:
        yield Omission(subject=f"{len(kept[MOST:])} stories", reason=f"only {MOST} are written")


def scripted(name: str, tag: str, slug: str, lines: Sequence[Line], comment: str) -> ScenarioDraft:
    """A script whose steps carry its checks."""
    goals = {"detectors": "fail" if all(line.checks for line in lines) else {"placeholder": "fail"}}
    return ScenarioDraft({"name": name, "tags": [tag]}, tuple(lines), goals, slug, comment)


def _beginnings(story: Story) -> Iterator[tuple[int, StoryTurn]]:
    """Each turn, with a number that stands for all that the user has said up to it."""
    said = 0
    for turn in story.turns[1:]:
        yield (said := hash((said, turn.intents, turn.entities))), turn


def _place(project: Project, story: Story) -> str:
    return f"{Path(os.path.relpath(story.file, project.layout.root)).as_posix()}:{story.line}"
