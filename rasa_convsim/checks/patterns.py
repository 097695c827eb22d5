"""Regular expressions in scenarios."""

from typing import Annotated

from pydantic import AfterValidator

from rasa_convsim.files.patterns import usable
from rasa_convsim.values import Text

Pattern = Annotated[Text, AfterValidator(usable)]
