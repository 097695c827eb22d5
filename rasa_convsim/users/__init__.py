"""Who talks to the assistant."""

from rasa_convsim.users.offline import OfflineUser
from rasa_convsim.users.phrasebook import missing_words
from rasa_convsim.users.played import PlayedUser, Simulator
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Say, Seen, User, typed_or_pressed

__all__ = [
    "BrokenRole",
    "Leave",
    "Move",
    "OfflineUser",
    "PlayedUser",
    "Say",
    "Seen",
    "Simulator",
    "User",
    "missing_words",
    "typed_or_pressed",
]
