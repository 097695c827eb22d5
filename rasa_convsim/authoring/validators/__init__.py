"""What a project's validators accept, as far as their source shows it. The source is parsed, never run."""

from rasa_convsim.authoring.validators.code import Code, Validator
from rasa_convsim.authoring.validators.patterns import samples

__all__ = ["Code", "Validator", "samples"]
