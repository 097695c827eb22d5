"""The settings for simulated users."""

from rasa_convsim.values import Count, Written


class UserSettings(Written):
    """How every scenario's user is played."""

    max_turns: Count = 30
