"""Whether a model can begin a conversation as it is asked to."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import Any

from .messages import Json, Refusal


def require_language_models(models: Json) -> None:
    """Refuse a pipeline whose spaCy or MITIE model is neither a package nor a path."""
    for component, model in models.items():
        if not (os.path.exists(model) or (model.isidentifier() and find_spec(model))):
            mend = f"Run `python -m spacy download {model}`" if component == "SpacyNLP" else "Download it"
            raise Refusal(f'{component} in config.yml needs the model "{model}", which is not here. {mend}.')


def obstacle(request: Json, domain: Any) -> str | None:
    """What Rasa would pass over in silence. Mantle has no domain to ask, and its tools never reach our endpoint."""
    replaced = sorted({*request["stubs"], *request["failing"]})
    if domain is None:
        return f"{replaced[0]} cannot be stubbed or made to fail: Mantle runs its tools itself" if replaced else None
    stubbed = (event for stub in request["stubs"].values() for event in stub.get("events", ()))
    wanted = {*request["slots"], *(event["name"] for event in stubbed if event["event"] == "slot")}
    unknown = sorted(wanted - {slot.name for slot in domain.slots})
    if unknown:
        return f'the model has no slot "{unknown[0]}" to set; if it is new, run again with --train'
    for name in replaced:
        if name not in domain.user_actions or name.startswith("utter_"):
            return f'the model has no custom action "{name}" to stub or to make fail; if it is new, use --train'
    return None
