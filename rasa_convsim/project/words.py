"""What we know of each language, from `words.yml`."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from rasa_convsim.files import read_yaml
from rasa_convsim.project.sections import as_list


@cache
def _languages() -> dict[str, dict[str, Any]]:
    return dict(read_yaml(Path(__file__).with_suffix(".yml")).data)


def _words(language: str) -> dict[str, str]:
    return dict(_languages().get(language[:2].lower(), {}).get("words", {}))


@cache
def pattern_for(*meanings: str) -> re.Pattern[str]:
    """Matches the words with these meanings in any language, since an assistant's `language` is often left at "en"."""
    entries = (words[meaning] for words in map(_words, _languages()) for meaning in meanings if meaning in words)
    return re.compile(rf"(?<!\w)(?:{'|'.join(entries)})(?!\w)", re.IGNORECASE)


@cache
def stock_phrases(kind: str) -> str:
    """A pattern for the guard's phrases of this kind, in any language."""
    entries = (each for language in _languages().values() for each in as_list(language.get("guard", {}).get(kind)))
    return f"(?:{'|'.join(entries)})"


def word_for(meaning: str, language: str) -> str:
    """The plainest word with this meaning, in English where the language is not known."""
    return _words(language).get(meaning, _words("en")[meaning]).partition("|")[0]


def phrases_for(meaning: str, language: str) -> list[str]:
    """Each way to say it in this language, the plainest first; none where the language is not known."""
    return [each for each in _words(language).get(meaning, "").split("|") if each]


def language_of(texts: Collection[str]) -> str:
    """The known language whose everyday words most of the texts have; of equals, English."""

    def count(language: str) -> int:
        words = re.compile(rf"(?<!\w)(?:{'|'.join(_words(language).values())})(?!\w)", re.IGNORECASE)
        return sum(bool(words.search(text)) for text in texts)

    return max(filter(_words, _languages()), key=count)


def language_name(code: str) -> str:
    """The language in words that a model understands."""
    known: str | None = _languages().get(code.lower(), {}).get("name")
    return known or (code if len(code) > 3 else f'the language with the ISO code "{code}"')


def has_words(text: str, words: str) -> bool:
    """Whether the text has these whole words, in any case."""
    return re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.IGNORECASE) is not None


def is_question(text: str) -> bool:
    """Whether a message asks for something."""
    return bool(re.search(r"[?\uff1f\u061f](?! ?[a-z])", text) or pattern_for("asks").search(text))


def last_question(text: str) -> str:
    """The part of a message that asks, with any example after it."""
    sentences = re.split(r"(?<=[.!?؟])\s+(?=[^\Wa-z\d])|\n", text.strip())
    return " ".join(sentences[max((n for n, each in enumerate(sentences) if is_question(each)), default=0) :])
