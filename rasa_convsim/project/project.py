"""A project, read whole."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rasa_convsim.errors import FileErrors, UsageError, shown
from rasa_convsim.files import Document, read_yaml
from rasa_convsim.project import builtin
from rasa_convsim.project.domain import Domain
from rasa_convsim.project.flows import CANCEL, START, read_flows
from rasa_convsim.project.imports import with_imports
from rasa_convsim.project.layout import YAML_SUFFIXES, Layout, files_under
from rasa_convsim.project.names import Names
from rasa_convsim.project.nlu import Example, Nlu
from rasa_convsim.project.sections import as_list, as_map, names_in
from rasa_convsim.project.skills import mantle_vocabulary
from rasa_convsim.project.stories import Stories
from rasa_convsim.project.tasks import TaskIndex
from rasa_convsim.project.words import language_of, word_for


@dataclass(frozen=True)
class Project:
    """What the assistant's own files say about it."""

    layout: Layout
    domain: Domain
    nlu: Nlu
    vocabulary: Mapping[str, Names]
    mapping_actions: frozenset[str] = frozenset()
    """The custom actions that slots' mappings name."""
    data: tuple[Document, ...] = ()
    """The files of training data, also those of imported projects."""

    @classmethod
    def read(cls, root: Path) -> "Project":
        """Read the domain and training data below a folder. Where there is no domain, no name can be checked."""
        layout = Layout.of(root)
        if layout.is_mantle:
            return cls(layout, Domain.merged([]), Nlu(), mantle_vocabulary(layout.root))
        layouts = with_imports(layout)
        domains, documents = _read_all([each.domain for each in layouts], [each.data for each in layouts])
        domain_files, data = ([as_map(each.data) for each in files] for files in (domains, documents))
        domain, nlu = Domain.merged(domain_files, read_flows(data)), Nlu(data)
        vocabulary = _vocabulary(domain, nlu.examples, data) if any(each.domain for each in layouts) else {}
        return cls(layout, domain, nlu, vocabulary, _mapping_actions(domain_files), tuple(documents))

    @property
    def examples(self) -> tuple[Example, ...]:
        return self.nlu.examples

    @cached_property
    def stories(self) -> Stories:
        return Stories.read(self.data, self.domain.forms)

    @cached_property
    def tasks(self) -> TaskIndex:
        return TaskIndex(self.domain, self.nlu, self.stories.joined)

    @cached_property
    def config(self) -> dict[str, Any]:
        """`config.yml`, read only when it is needed: a trained model can be tested with a faulty one."""
        return self.layout.read_config()

    @cached_property
    def language(self) -> str:
        """That of the config; but many projects leave it at "en" whatever they speak."""
        declared = str(self.config.get("language") or "en")
        return language_of([each.text() for each in self.examples]) if declared == "en" else declared

    def components(self, section: str = "pipeline") -> list[str]:
        """The names in the config's `pipeline` or `policies`."""
        return [str(as_map(each).get("name")) for each in as_list(self.config.get(section))]

    def with_domain(self, data: Mapping[str, Any]) -> "Project":
        """This project with the names of a server's `/domain`, to which its `/flows` may be added as "flows"."""
        files = [dict(data)]
        domain = Domain.merged(files, read_flows(files))
        # Mantle's dotted memory stands in for a domain, which says nothing of its skills and tools.
        if not (domain.slots or domain.responses or domain.actions) or any("." in name for name in domain.slots):
            return self
        vocabulary = _vocabulary(domain, self.examples, files)
        return replace(self, domain=domain, vocabulary=vocabulary, mapping_actions=_mapping_actions(files))

    def require(self) -> None:
        """Raise a `UsageError` unless there really is a project here."""
        if not self.vocabulary:
            raise UsageError(
                f"no Rasa project in {shown(self.layout.root)}: it has neither domain.yml nor a domain folder, "
                "nor agent.yml and skills. "
                'Name the assistant\'s folder with --project, or as "project" under "convsim" in eval/conftest.yml'
            )

    def names(self, kind: str) -> Collection[str] | None:
        """Every name of one kind, or None where they cannot be known."""
        return self.vocabulary.get(kind)

    def examples_of(self, intent: str) -> list[Example]:
        """An intent's examples; a retrieval intent has those of all its topics."""
        return self.nlu.by_intent.get(intent) or self._commands.get(intent, [])

    @cached_property
    def _commands(self) -> dict[str, list[Example]]:
        """Words for CALM's commands, which need no NLU data."""
        words = {f"{START} {name}": flow.request for name, flow in self.domain.flows.items()}
        words |= {CANCEL: word_for("cancels", self.language)} if words else {}
        return {command: [Example(command, (text,))] for command, text in words.items()}


def _read_all(*kinds: Sequence[Path | None]) -> list[list[Document]]:
    faults = FileErrors()

    def read(path: Path) -> Document:
        with faults.gathering():
            return read_yaml(path)
        return Document(path, None, {})

    found = [
        [read(path) for part in parts for path in files_under(part) if path.suffix in YAML_SUFFIXES] for parts in kinds
    ]
    faults.raise_any()
    return found


def _mapping_actions(files: list[dict[str, Any]]) -> frozenset[str]:
    slots = (as_map(slot) for data in files for slot in as_map(data.get("slots")).values())
    mappings = (as_map(mapping) for slot in slots for mapping in as_list(slot.get("mappings")))
    return frozenset(str(each[key]) for each in mappings for key in ("action", "run_action_every_turn") if key in each)


def _vocabulary(domain: Domain, examples: tuple[Example, ...], data: list[dict[str, Any]]) -> dict[str, Names]:
    # A retrieval intent's responses may stand among the training data; `utter_faq/fees` implies the action `utter_faq`.
    responses = domain.responses.union(*(names_in(each.get("responses")) for each in data))
    responses |= {name.partition("/")[0] for name in responses}
    taught = {name for each in examples for name in (each.intent, each.intent.partition("/")[0])}
    slots = frozenset(domain.slots) - builtin.BOOKKEEPING_SLOTS
    if "action_query_knowledge_base" in domain.actions:
        slots |= builtin.KNOWLEDGE_BASE_SLOTS
    actions = domain.actions.union(responses, domain.forms.keys() - domain.flows.keys(), builtin.ACTIONS)
    names = {
        "slot": Names(slots),
        "flow": Names(frozenset(domain.forms)),
        "action": Names(actions),
        "tool": Names(domain.custom_actions),
        "response": Names(responses),
        "intent": Names(domain.intents | taught | builtin.INTENTS),
        "entity": Names(domain.entities | {mention.entity for each in examples for mention in each.mentions}),
    }
    if not domain.flows:
        return names
    # Any name may be new in Rasa Pro, but for a flow's: Rasa's own are all patterns.
    names |= {
        "slot": Names(slots, builtin.PRO_SLOTS, ("",)),
        "flow": Names(frozenset(domain.forms), builtin.PATTERNS, ("pattern_",)),
        "action": Names(actions, builtin.PRO_ACTIONS | builtin.CALM_RESPONSES, ("",)),
        "response": Names(responses, builtin.CALM_RESPONSES, ("",)),
        "intent": replace(names["intent"], built_in=builtin.PRO_INTENTS),
    }
    unknowable = ("action", "tool") if any(flow.calls_outside for flow in domain.flows.values()) else ()
    return {kind: each for kind, each in names.items() if kind not in unknowable}
