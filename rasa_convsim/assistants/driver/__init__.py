"""Runs a Rasa agent and its custom actions, and speaks plain JSON.

The project's own interpreter may run this package without ours installed. So it keeps to Python 3.8 and to relative
imports, and needs nothing that Rasa does not bring. Rasa itself is imported by the first `load`.
"""

from .driver import Driver
from .messages import Json
from .process_state import rasa_environment

__all__ = ["Driver", "Json", "rasa_environment"]
