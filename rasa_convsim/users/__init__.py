"""Who talks to the assistant."""

from rasa_convsim.users.llm_user import LlmUser
from rasa_convsim.users.planner import OfflineUser
from rasa_convsim.users.protocol import BrokenRole, Leave, Observation, User, typed_or_pressed
from rasa_convsim.users.wording import missing_words

__all__ = ["BrokenRole", "Leave", "LlmUser", "Observation", "OfflineUser", "User", "missing_words", "typed_or_pressed"]
