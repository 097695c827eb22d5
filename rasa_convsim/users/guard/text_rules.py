"""Faults that show in a message's words alone."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from rasa_convsim.project.words import stock_phrases
from rasa_convsim.users.guard.proposal import Objection
from rasa_convsim.users.protocol import Observation

_QUOTED = re.compile(r"\"[^\"\n]*\"|[“„«「][^”“»」\n]*[”“»」]|(?<!\w)'[^\n]*?'(?!\w)")
_ASIDE = re.compile(r"[(\uff08\[*]([^()\uff08\uff09\[\]*]+)[)\uff09\]*]")
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_TOKEN = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"
# A customer may well complain that "you keep saying how can I help you", so some phrases count only here.
_SENTENCE_START = r"(?:^|[.!?。！？\n]\s*|^\w+(?: \w+)?,\s*)¿?"
_MARKUP = r"</?(?:think|thinking|reasoning)>|<\|\w+\|>|<what you type>|\"(?:message|done)\"\s*:"
_FEWEST_COPIED = 4
_ENOUGH_COPIED = 8
_LONGEST_ANSWER = 35
_NEARLY = 0.85


def tokens(text: str) -> list[str]:
    """The words, without case or punctuation; a character each in scripts that have no spaces."""
    return re.findall(_TOKEN, text.casefold())


def stock_words(words: Iterable[str], kind: str) -> set[str]:
    """Those of the words that `words.yml` lists under this kind."""
    return set(filter(re.compile(stock_phrases(kind)).fullmatch, words))


def command(text: str, brief: str) -> Objection | None:
    """A command that the brief does not hold. Rasa skips NLU for one, which no customer could make it do."""
    # "/restart" is not in "/restart_all", nor "/inform" in '/inform{"amount": 5}'.
    if not text.startswith("/") or re.search(rf"(?<![\w/]){re.escape(text)}(?![\w({{/])", " ".join(brief.split())):
        return None
    return Objection("sent a command that it was not offered", 'Use plain words, and do not begin with "/".')


def bare_press(text: str, now: Observation) -> str:
    """The button alone, where a model has copied the question along with the one that it presses; else the text."""
    marks = [mark for button in now.buttons if (mark := f"[{button.title}]") in text]
    copied = len(marks) == 1 and any(_echoes(text.replace(marks[0], ""), said.text or "") for said in now.replies)
    return marks[0] if copied else text


def false_press(text: str, now: Observation) -> Objection | None:
    """Brackets that press nothing: round a button that is not on offer, or amid other words."""
    if any(f"[{button.title}]" in text for button in now.buttons):
        mend = f"Send one button alone, such as [{now.buttons[0].title}], or your own words with no brackets."
        return Objection("copied a button into its message", mend)
    if re.fullmatch(r"\[[^\[\]]+\]", text):
        return Objection("pressed a button that was not on offer", "There is no such button now. Type your words.")
    return None


def more_than_a_message(text: str, brief: str, *, is_answer: bool) -> Objection | None:
    """A further paragraph, or a speech in place of an answer: the shapes of thinking aloud in any language."""
    mend = "Send one short line, with only what the customer types."
    first, *later = text.splitlines() or [""]
    rest = " ".join(later)
    # Planning may also come first, with the answer below it.
    leads = is_answer and bool(tokens(rest)) and not is_farewell(rest) and _is_long(first, brief, _ENOUGH_COPIED)
    if leads or _is_long(rest, brief, _ENOUGH_COPIED):
        return Objection("added a paragraph to its message", mend)
    if any(_is_long(aside, brief, _ENOUGH_COPIED) for aside in _ASIDE.findall(text)):
        return Objection("added an aside to its message", mend, binding=False)
    if is_answer and _is_long(text, brief, _LONGEST_ANSWER + 1):
        return Objection("wrote far more than an answer", mend, binding=False)
    return None


def _is_long(text: str, brief: str, words: int) -> bool:
    """Whether it has so many words, and is not out of the brief. In scripts with no spaces, two characters make one."""
    unspaced = len(re.findall(f"[{_UNSPACED}]", text))
    return len(text.split()) + unspaced // 2 >= words and not _within(tokens(text), brief)


def as_assistant(text: str, seen: Sequence[Observation], brief: str) -> Objection | None:
    """Offering service, or saying the assistant's own lines back to it."""
    mend = "You are the customer, not the assistant. Say what the customer says next, or goodbye if you are done."
    label = rf"^\W*{stock_phrases('speaker')}\W{{0,2}}[:：]"
    if _matches_unasked(text, brief, _SENTENCE_START + stock_phrases("serves"), label):
        return Objection("spoke as the assistant", mend)
    words = tokens(text)
    # The assistant may be the one who echoes, or may have suggested the very words.
    if len(words) < _FEWEST_COPIED or _within(words, brief) or any(words == tokens(turn.typed) for turn in seen):
        return None
    lines = [line for turn in seen for line in (turn.heard, *(said.text or "" for said in turn.replies))]
    return Objection("echoed the assistant", mend) if any(_echoes(text, line) for line in lines) else None


def _echoes(text: str, line: str) -> bool:
    """Whether it is the line again. To agree in nearly the same words is no echo, but to ask them back is."""
    both_ask = "?" in text and "?" in line
    return SequenceMatcher(None, tokens(text), tokens(line)).ratio() >= (_NEARLY if both_ask else 1)


def recital(text: str, brief: str, prompt: str) -> Objection | None:
    """Thinking aloud, or copying sentences that were addressed to the player. Copying a request is no fault."""
    mend = "Write only what the customer would type, in the first person, and nothing about your instructions."
    if _matches_unasked(text, brief, _SENTENCE_START + stock_phrases("narrates"), stock_phrases("thinks"), _MARKUP):
        return Objection("wrote out its reasoning", mend)
    said = f" {' '.join(tokens(text))} "
    copied = {" ".join(words) for words in _sentences(brief, prompt) if f" {' '.join(words[:_ENOUGH_COPIED])} " in said}
    openings = [tokens(clause) for clause in re.split(r"[.!?:;。！？\n]", text)]
    # Three whole sentences are a recital in any language.
    recited = len(copied) > 2 or any(_directs(sentence, openings) for sentence in copied)
    return Objection("recited its brief", mend) if recited or _addresses_player(said, brief) else None


def _addresses_player(said: str, brief: str) -> bool:
    """Whether a long stretch of the brief was copied with its "you" still in it."""
    stretches = (words[at : at + _ENOUGH_COPIED] for words in _sentences(brief, "") for at in range(len(words)))
    return any(
        len(each) == _ENOUGH_COPIED and f" {' '.join(each)} " in said and stock_words(each, "you") for each in stretches
    )


@lru_cache(maxsize=256)
def _sentences(brief: str, prompt: str) -> list[list[str]]:
    """The words of each sentence that is long enough, and not in the customer's own voice."""
    sentences = re.split(r"(?<=[.!?])\s+|[。！？\n]", _QUOTED.sub("\n", f"{brief}\n{prompt}"))
    return [words for words in map(tokens, sentences) if len(words) >= _FEWEST_COPIED and not stock_words(words, "me")]


def _directs(sentence: str, openings: Sequence[list[str]]) -> bool:
    """Whether a copied sentence is still addressed to the player, given the words of the message's own sentences."""
    if re.match(rf"{stock_phrases('obeyed')}\b", sentence):
        return any(own[:2] == sentence.split()[:2] for own in openings)
    return bool(re.match(rf"{stock_phrases('directs')}\b", sentence))


def is_farewell(text: str) -> bool:
    """Whether the message holds nothing but thanks and goodbyes."""
    return _only(text, "farewell")


def is_greeting(text: str) -> bool:
    return _only(text, "greeting")


def _only(text: str, kind: str) -> bool:
    words = set(re.findall(r"[^\s.,;:!?¡'’。，、！()-]+", text.lower()))
    own = stock_words(words, kind)
    return bool(own) and not any(map(tokens, words - own - stock_words(words, "courtesy")))


def _matches_unasked(text: str, brief: str, *patterns: str) -> bool:
    """Whether one matches, outside quotation marks, in words that the brief did not ask for."""
    own = text if text.lstrip().startswith("{") else _QUOTED.sub("…", text.replace("’", "'"))
    found = (match[0] for pattern in patterns for match in re.finditer(f"(?im){pattern}", own))
    return any(words.strip(" .!?\n").casefold() not in brief.casefold() for words in found)


def _within(words: Sequence[str], text: str) -> bool:
    return f" {' '.join(words)} " in f" {' '.join(tokens(text))} "
