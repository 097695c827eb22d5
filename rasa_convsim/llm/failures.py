"""How asking a model can come to nothing."""


class LlmFailure(Exception):
    """The model gave no usable answer. This says nothing about the assistant."""


class ProviderFailure(LlmFailure):
    """The model could not be asked at all."""
