"""The settings for calls to models."""

from rasa_convsim.values import Written


class ProviderSettings(Written):
    """What holds for every model, whatever its role."""
