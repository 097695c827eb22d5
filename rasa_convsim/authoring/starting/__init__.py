"""A first suite, from a project's own files. No model is loaded and none of the project's code is run."""

from rasa_convsim.authoring.starting.drafts import Draft, Omission
from rasa_convsim.authoring.starting.settings import conftest_text
from rasa_convsim.authoring.starting.suite import first_suite
from rasa_convsim.authoring.starting.survey import Survey

__all__ = ["Draft", "Omission", "Survey", "conftest_text", "first_suite"]
