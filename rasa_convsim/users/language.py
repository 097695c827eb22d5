"""The language in which a project's customers write."""

from rasa_convsim.project import Project

_NAMES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "tr": "Turkish",
    "zh": "Chinese",
}


def language_of(project: Project, setting: str | None) -> str | None:
    """The language in words that a model understands; None where the project names none."""
    code = setting or project.config.get("language")
    # To Rasa, "xx" means several.
    if not isinstance(code, str) or code == "xx":
        return None
    return _NAMES.get(code.lower()) or (code if len(code) > 3 else f'the language with the ISO code "{code}"')
