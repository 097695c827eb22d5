"""Compares a model's domain with the project's files, as Rasa reads them."""

from __future__ import annotations

from typing import Any

from rasa.shared.core.domain import Domain
from rasa.shared.importers.importer import TrainingDataImporter

from .messages import Json, plain
from .tracebacks import one_line


def domain_changes(trained: Any, files: Json) -> list[str]:
    """What differs, such as `slot amount`."""
    try:
        if not _differences(trained, Domain.load(files["domain"])):
            return []
        # Training data and custom importers add to a domain. Reading it all is slow, so that is the second opinion.
        data = [files["data"]] if files["data"] else []
        config = files["config"]
        importer = (
            TrainingDataImporter.load_from_config(config, files["domain"], data)
            if config
            else TrainingDataImporter.load_from_dict({}, None, files["domain"], data)
        )
        return _differences(trained, importer.get_domain())
    except Exception as error:
        return [f"Rasa cannot read the files: {one_line(error)}"]


def _differences(one: Any, other: Any) -> list[str]:
    left, right = _parts(one), _parts(other)
    return sorted(name for name in {*left, *right} if left.get(name) != right.get(name))


def _parts(domain: Any) -> Json:
    sections = {
        "intent": {name: _intent(domain, properties) for name, properties in domain.intent_properties.items()},
        "entity": dict.fromkeys(domain.entities, True),
        "slot": domain.as_dict().get("slots") or {},
        "response": domain.responses,
        "action": dict.fromkeys(domain.user_actions, True),
        "form": domain.forms,
    }
    parts = {f"{kind} {name}": [value] for kind, section in sections.items() for name, value in section.items()}
    return dict(plain({**parts, "session_config": domain.session_config}))


def _intent(domain: Any, properties: Json) -> Json:
    # By the entities that it ignores, or one new entity would show as a change to every intent.
    ignored = sorted(set(domain.entities) - set(properties.get("used_entities", ())))
    return {**properties, "used_entities": ignored}
