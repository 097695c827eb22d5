"""`init --play`: find a way through each task, and try each scenario before it is written."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from rasa_convsim.authoring.draft import ScenarioDraft, present
from rasa_convsim.authoring.reduce import replay
from rasa_convsim.authoring.search import HappyPath, HappyPathSearch, avoided_in, find_ways, searches_for
from rasa_convsim.authoring.starting.forms import form_scenarios, happy_path
from rasa_convsim.authoring.starting.plans import plan_from_files, plan_from_path
from rasa_convsim.authoring.starting.replies import scripted
from rasa_convsim.authoring.starting.steps import Omission, in_words, line_seen
from rasa_convsim.authoring.starting.suite import Suite, first_suite
from rasa_convsim.authoring.talking import Stopped, Talker
from rasa_convsim.conversation import show_understanding, show_value
from rasa_convsim.errors import AssistantUnavailable
from rasa_convsim.project import Project
from rasa_convsim.project.tasks import Task
from rasa_convsim.results import RunId, RunResult, Secrets
from rasa_convsim.results.exploration import TaskOutcome
from rasa_convsim.users.filling import SlotFilling

_SEEDS = 3
"""The offline user words each run differently, so its scenarios are tried with the first few seeds of `test`."""


@dataclass(frozen=True)
class PlayedSuite:
    """The scenarios, and what came of the conversations behind them."""

    suite: Suite
    tasks: tuple[TaskOutcome, ...]
    failing: Mapping[str, str]
    """By slug, why a scenario fails although the assistant understood every message."""

    def hiding(self, secrets: Secrets) -> "PlayedSuite":
        suite = [e.hiding(secrets) if isinstance(e, ScenarioDraft) else secrets.hidden_in(e) for e in self.suite]
        failing = {slug: secrets.hidden(why) for slug, why in self.failing.items()}
        return PlayedSuite(suite, tuple(map(secrets.hidden_in, self.tasks)), failing)


async def played_suite(talker: Talker, tell: Callable[[str], None]) -> PlayedSuite:
    """The first suite, with only what was seen to pass, or to fail through the assistant's own fault."""
    workspace = talker.context.assistant_setup.workspace
    project, settings = workspace.project, workspace.conftest.convsim.explore
    searches = searches_for(talker, project, settings)
    tell("Finding a way through each task")
    with suppress(Stopped):
        await find_ways(searches)
    if talker.errors and not any(search.paths for search in searches):
        raise AssistantUnavailable(f"No conversation could be held: {talker.errors[0]}. Nothing was written.")
    tell("Trying each scenario")
    accepted = (each.act for search in searches if search.reference for each in search.reference.answers)
    words = {(act.slot, str(act.value)): act.text for act in accepted}
    intents, avoided = project.nlu.intents_by_text, avoided_in(project, settings)
    suite, failing = Suite(), {}
    for each in first_suite(project, chain.from_iterable(map(_of_task, searches))):
        if isinstance(each, ScenarioDraft) and not each.needs:
            if avoided.intersection([*each.head["tags"], *(intents.get(line.text) for line in each.lines)]):
                suite.append(Omission(subject=each.slug, reason="explore.avoid keeps it from being tried"))
                continue
            each, run = await _tried(talker, each, words)
            if run and (why := our_fault(run, project)):
                each = replace(each, needs=f"other words or values, since {why}")
            elif run:
                failing[each.slug] = run.failures[0].message
        suite.append(each)
    return PlayedSuite(suite, tuple(search.outcome for search in searches), failing)


def _of_task(search: HappyPathSearch) -> Iterator[ScenarioDraft | Omission]:
    project, task, path = search.map.project, search.task, search.reference
    setup = search.talker.context.assistant_setup.workspace.conftest.convsim.explore.setup
    if not (path and (path.finished or path.trace.crashed)):
        guess = plan_from_files(project, task) if task.name in project.domain.forms else None
        if guess:
            yield replace(happy_path(guess), needs=f"a way through: {search.outcome.why_not}")
        return
    plan = plan_from_path(search, path) if path.sound and not search.refused_yes else None
    drafts, known = (list(form_scenarios(plan)), [_course(path)]) if plan else ([], [])
    for each in (path, *(other for other in search.paths if other.trace.crashed or other.sound)):
        # Paths that differ only in a value need no scenario of their own.
        if _course(each) not in known:
            lines = [line_seen(project, exchange) for exchange in each.trace.exchanges()]
            other = f" another way ({len(known) + 1})" if known else ""
            name = f"{in_words(task.name).capitalize()} can be finished{other}"
            slug = f"{task.name} {'branch' if known else 'task'}"
            drafts.append(scripted(name, task.name, slug, lines, "From a conversation that init held."))
            known.append(_course(each))
    for draft in drafts:
        yield draft if isinstance(draft, Omission) else replace(draft, head={**draft.head, **present(setup=setup)})


def _course(path: HappyPath) -> list[object]:
    """What the assistant asked and did, apart from the values."""
    return [(turn.question, turn.actions, bool(turn.crashes)) for turn in path.trace.turns]


async def _tried(
    talker: Talker, draft: ScenarioDraft, words: Mapping[tuple[str | None, str], str]
) -> tuple[ScenarioDraft, RunResult | None]:
    """The draft, if need be with the `words` that were accepted for its facts; and a run of it that does not pass."""
    user = draft.head.get("user", {})
    for index in range(1, (_SEEDS if user else 1) + 1):
        seed = RunId(slug=draft.slug, index=index).seed(talker.seed)
        if (run := await replay(talker.context, talker.assistant, draft, seed)).outcome == "passed":
            continue
        if fixed := {slot: words[slot, str(v)] for slot, v in user.get("facts", {}).items() if (slot, str(v)) in words}:
            user = {**user, "answers": fixed | user.get("answers", {})}
            return await _tried(talker, replace(draft, head={**draft.head, "user": user}), {})
        return draft, run
    return draft, None


def our_fault(run: RunResult, project: Project) -> str | None:
    """Why a run that did not pass says nothing about the dialogue, if that is so."""
    if not run.failures:
        return f"its trial ended as {run.outcome}: {run.reason}"
    intents, filling = project.nlu.intents_by_text, SlotFilling(project, Task())
    for before, turn in pairwise(run.transcript) if not any(each.is_crash for each in run.failures) else ():
        heard, sent, asked = turn.understood, turn.user, before.question.slot if before.question else ""
        if not (heard and sent) or sent.text.startswith("/"):
            continue
        answers = sent.purpose == "answers"
        if answers and before.question != turn.question and not turn.changed("interrupted"):
            continue
        wrong = heard.intent == "nlu_fallback" or intents.get(sent.text) not in (None, heard.intent, heard.topic)
        has_value = sent.purpose == "corrects" or (answers and filling.kinds(asked) == {"from_entity"})
        if wrong or (has_value and not heard.entities):
            return f"NLU took {show_value(sent.text)} as {heard.topic or show_understanding(heard)}"
    return None
