"""What is tested: a Rasa assistant, behind one small protocol."""

from rasa_convsim.assistants.connection import connect
from rasa_convsim.assistants.protocol import Assistant, Identity, Reply, Server, Start, Target

__all__ = ["Assistant", "Identity", "Reply", "Server", "Start", "Target", "connect"]
