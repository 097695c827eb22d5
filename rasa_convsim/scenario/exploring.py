"""The settings for `explore`."""

from rasa_convsim.values import Written


class ExploreSettings(Written):
    """Explore's part of our settings."""
