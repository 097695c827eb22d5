"""The one door to litellm."""

from rasa_convsim.llm.client import Llm
from rasa_convsim.llm.failures import LlmFailure
from rasa_convsim.llm.model import ModelChoice
from rasa_convsim.llm.prompts import Prompt
from rasa_convsim.llm.replies import UnusableReply
from rasa_convsim.llm.request import ChatMessage, Request
from rasa_convsim.llm.usage import Meter, Usage

__all__ = ["ChatMessage", "Llm", "LlmFailure", "Meter", "ModelChoice", "Prompt", "Request", "UnusableReply", "Usage"]
