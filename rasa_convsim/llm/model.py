"""An `llm:` section of Rasa's `conftest.yml`, and what it means to litellm."""

from typing import Any, TypeGuard

from pydantic import ConfigDict, model_validator

from rasa_convsim.files import expand_variables
from rasa_convsim.values import Record, Text, map_texts

_PREFIXES = {"self-hosted": "hosted_vllm", "rasa": "openai"}
_DEFAULT_TIMEOUT_S = 300
_RASA_ALIASES = {
    "type": "provider",
    "_type": "provider",
    "model_name": "model",
    "deployment_name": "deployment",
    "engine": "deployment",
    "openai_api_base": "api_base",
    "openai_api_type": "api_type",
    "openai_api_version": "api_version",
    "request_timeout": "timeout",
}


class ModelChoice(Record):
    """A provider and a model. Every other key goes to litellm as it is."""

    model_config = ConfigDict(extra="allow")

    provider: Text | None = None
    model: Text

    @model_validator(mode="before")
    @classmethod
    def _in_standard_spelling(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        block = {key: value for key, value in written.items() if key not in _RASA_ALIASES}
        for alias, key in _RASA_ALIASES.items():
            if alias in written and block.get(key) is None:
                block[key] = written[alias]
        if block.get("deployment"):
            block.setdefault("model", block["deployment"])
            if "/" not in str(block["model"]):
                block.setdefault("provider", "azure")
        return block

    @model_validator(mode="after")
    def _usable(self) -> "ModelChoice":
        extra = self.model_extra or {}
        if refused := sorted({"stream", "n", "messages"} & extra.keys()):
            raise ValueError(f'"{refused[0]}" cannot be set, since one whole reply is needed; remove it')
        if _is_literal(value := extra.get("timeout")) and not (_is_number(value, int | float) and value > 0):
            raise ValueError(f'"timeout" must be a number of seconds above 0, not {value!r}')
        if _is_literal(value := extra.get("num_ctx")) and not (_is_number(value, int) and value > 0):
            raise ValueError(f'"num_ctx" must be a whole number of tokens above 0, not {value!r}')
        if extra.get("oauth") and not self.name.startswith("azure/"):
            raise ValueError('"oauth" is only for the provider "azure"; use "api_key"')
        for key in ("num_retries", "max_retries"):
            if _is_literal(value := extra.get(key)) and not (_is_number(value, int) and value >= 0):
                raise ValueError(f'"{key}" must be a whole number, 0 or more, not {value!r}')
        if self.provider in _PREFIXES and not extra.get("api_base"):
            raise ValueError(f'the provider "{self.provider}" needs "api_base"; add the URL of its server')
        return self

    @property
    def name(self) -> str:
        """litellm's name for the model."""
        if self.provider is None:
            return self.model
        prefix = _PREFIXES.get(self.provider, self.provider) + "/"
        model = str((self.model_extra or {}).get("deployment") or self.model)
        return model if model.startswith(prefix) and self.provider != "rasa" else prefix + model

    def arguments(self) -> dict[str, Any]:
        """The arguments of a completion. Variables are read only now; one that is not set is a `ValueError`."""
        extra = {key: value for key, value in (self.model_extra or {}).items() if value is not None}
        # Rasa reads these itself. litellm would pass them on to the provider, which refuses them.
        extra.pop("deployment", None)
        extra.pop("api_type", None)
        if extra.pop("use_chat_completions_endpoint", True) is False and self.provider == "self-hosted":
            extra["use_chat_completions_endpoint"] = False
        extra.setdefault("timeout", _DEFAULT_TIMEOUT_S)
        arguments: dict[str, Any] = map_texts({**extra, "model": self.name}, expand_variables)
        arguments["timeout"] = float(arguments["timeout"])
        if "num_ctx" in arguments:
            arguments["num_ctx"] = int(arguments["num_ctx"])
        return arguments

    def switched_to(self, name: str) -> "ModelChoice":
        """The model that a flag names. A key and an address are kept only for the provider they were given for."""
        same_provider = "/" not in name or name.partition("/")[0] == self.name.partition("/")[0]
        kept = {key: value for key, value in (self.model_extra or {}).items() if key != "deployment"}
        return ModelChoice(provider=self.provider, model=name, **kept) if same_provider else ModelChoice(model=name)


def _is_literal(value: Any) -> TypeGuard[Any]:
    return value is not None and "${" not in str(value)


def _is_number(value: Any, kind: Any) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
