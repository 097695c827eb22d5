"""Whether a model can begin a conversation as it is asked to."""

from __future__ import annotations

from typing import Any

from .messages import Json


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
