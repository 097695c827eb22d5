"""How asking a model can come to nothing."""


class LlmFailure(Exception):
    """The model gave no usable answer. This says nothing about the assistant."""


class ProviderFailure(LlmFailure):
    """The model could not be asked at all."""


class NoUsableAnswer(LlmFailure):
    """The model answered, but never in the shape that was asked for."""

    def __init__(self, message: str, said: str) -> None:
        super().__init__(message)
        self.said = said
