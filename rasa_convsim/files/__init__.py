"""Users' files in and ours out: encodings, YAML with line numbers, atomic writes."""

from rasa_convsim.files.document import Document, Location
from rasa_convsim.files.text import read_text, write_text
from rasa_convsim.files.variables import expand_variables
from rasa_convsim.files.yaml12 import read_yaml

__all__ = ["Document", "Location", "expand_variables", "read_text", "read_yaml", "write_text"]
