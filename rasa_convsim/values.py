"""The two kinds of frozen value that move between packages."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Something we record. Unknown keys are ignored, so that adding a key breaks no reader."""

    # Schemas are built on first use, which keeps quick commands quick.
    model_config = ConfigDict(frozen=True, defer_build=True, protected_namespaces=())


class Written(Value):
    """Something a user wrote. An unknown key is a fault: a misspelt check must not be skipped in silence."""

    model_config = ConfigDict(extra="forbid")
