"""Assertions on what the assistant said."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import model_validator

from rasa_convsim.checks.assertion import Assertion, Occurrence
from rasa_convsim.checks.patterns import Pattern, SearchText
from rasa_convsim.checks.verdict import Verdict, combined, holds, violated, weakly
from rasa_convsim.conversation import Button, Conversation, Fact, Said, show_said, show_value, visible
from rasa_convsim.files.patterns import is_found
from rasa_convsim.project import ResponseName
from rasa_convsim.values import Text, UserInput

Test = Callable[[Said], bool]


class ButtonLike(UserInput):
    """A button by its title, its payload or both."""

    shorthand = "title"

    title: Text | None = None
    payload: Text | None = None

    @model_validator(mode="after")
    def _names_one(self) -> "ButtonLike":
        if self.title is None and self.payload is None:
            raise ValueError('give the button a "title" or a "payload"')
        return self

    def fits(self, button: Button) -> bool:
        return self.title in (None, button.title) and self.payload in (None, button.payload)


class _OnMessages(Assertion):
    utter_name: ResponseName | None = None
    text: SearchText | None = None
    text_contains: SearchText | None = None
    text_matches: Pattern | None = None
    buttons: tuple[ButtonLike, ...] | None = None

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        # `text_matches: #12` is a comment to YAML, and dropping the key would leave a laxer check.
        if isinstance(data, dict) and (empty := [key for key in cls.model_fields if data.get(key, "") is None]):
            raise ValueError(f'"{empty[0]}" is empty; remove it, or put quotes around text that starts with "#"')
        return data

    @model_validator(mode="after")
    def _says_something(self) -> "_OnMessages":
        if not self.tests():
            raise ValueError(f"give at least one of {', '.join(type(self).model_fields)}")
        return self

    def tests(self) -> dict[str, Test]:
        """A test of one message for each field that is given, under its description."""
        tests: dict[str, Test] = {}
        if name := self.utter_name:
            # A retrieval intent's responses are named `utter_faq/topic`.
            tests[name] = lambda said: name in (said.response, (said.response or "").partition("/")[0])
        if whole := self.text:
            tests[f"the text {show_value(whole)}"] = self._on_texts(lambda text: _spaced(text) == _spaced(whole))
        if part := self.text_contains:
            tests[f"text containing {show_value(part)}"] = self._on_texts(lambda text: _spaced(part) in _spaced(text))
        if pattern := self.text_matches:
            tests[f"text matching /{pattern}/"] = self._on_texts(lambda text: is_found(pattern, text))
        if self.buttons:
            tests["buttons " + " ".join(f"[{b.title or b.payload}]" for b in self.buttons)] = self.has_buttons
        return tests

    def texts(self, said: Said) -> list[str]:
        """The message's own text as it was sent, and each text on its cards and in its payloads."""
        return [text for text in (said.text, *visible(said).texts) if text]

    def _on_texts(self, test: Callable[[str], bool]) -> Test:
        return lambda said: any(map(test, self.texts(said)))

    def has_buttons(self, said: Said) -> bool:
        """Whether the message shows any of the buttons."""
        return any(like.fits(button) for like in self.buttons or () for button in visible(said).buttons)

    @property
    def subject(self) -> str:
        return ", ".join(self.tests())


class BotUttered(_OnMessages, Occurrence):
    """One message has all that is given."""

    key = "bot_uttered"

    @property
    def expected(self) -> str:
        return f"a message with {' and '.join(self.tests())}"

    def tests(self) -> dict[str, Test]:
        return super().tests() | ({"no buttons": self.has_buttons} if self.buttons == () else {})

    def has_buttons(self, said: Said) -> bool:
        expected = self.buttons or ()
        return any(len(row) == len(expected) and all(map(ButtonLike.fits, expected, row)) for row in _button_rows(said))

    def matches(self, fact: Fact) -> bool:
        return isinstance(fact, Said) and all(test(fact) for test in self.tests().values())

    def check(self, conversation: Conversation) -> Verdict:
        verdict = super().check(conversation)
        if verdict.status == "holds":
            return verdict
        messages = [said for _, said in conversation.facts(Said)]
        loose = [self._begins_alike if test == self.has_buttons else test for test in self.tests().values()]
        if all(any(map(test, messages)) for test in loose):
            return weakly(f"no one message has {' and '.join(self.tests())}; they match only in parts", verdict.turn)
        return verdict

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        messages = list(conversation.facts(Said))
        if not messages:
            return "the assistant said nothing", conversation.last_turn
        turn, nearest = max(reversed(messages), key=lambda found: self._nearness(found[1]))
        which = "nearest" if self._nearness(nearest) else "last"
        return f"the {which} was {_quoted(nearest)}", turn

    def _begins_alike(self, said: Said) -> bool:
        return not self.buttons or any(
            row and all(map(ButtonLike.fits, self.buttons, row)) for row in _button_rows(said)
        )

    def _nearness(self, said: Said) -> int:
        sought = self.text or self.text_contains or self.text_matches or ""
        words = set(re.findall(r"\w{3,}", sought)) & set(re.findall(r"\w{3,}", visible(said).text))
        return 100 * sum(test(said) for test in self.tests().values()) + len(words)


class BotDidNotUtter(_OnMessages):
    """No message has any of what is given."""

    key = "bot_did_not_utter"

    def texts(self, said: Said) -> list[str]:
        """The customer also reads a button's title, and opens its link."""
        on_buttons = (text for button in visible(said).buttons for text in (button.title, button.url) if text)
        return [*super().texts(said), *on_buttons]

    def check(self, conversation: Conversation) -> Verdict:
        tests = self.tests()
        broken = [
            violated(f"no message with {hit}", f"the assistant said {_quoted(said)}", turn)
            for turn, said in conversation.facts(Said)
            if (hit := next((description for description, test in tests.items() if test(said)), None))
        ]
        if broken:
            return combined(broken)
        for turn, said in conversation.facts(Said):
            if self._may_be_a_button(said):
                return weakly(f"a payload in turn {turn} may show a forbidden button: {_quoted(said)}", turn)
        return holds(f"no message with {' or '.join(tests)}")

    def _may_be_a_button(self, said: Said) -> bool:
        """A channel's own format may hold a button in a shape that is not known as one."""
        values = {None, *visible(Said(media=said.media)).texts}
        return any({like.title, like.payload} <= values for like in self.buttons or ())


def _button_rows(said: Said) -> list[Sequence[Button]]:
    """All of the message's buttons, and those below its text without those on its cards."""
    return [visible(said).buttons, *([said.buttons] if said.buttons else [])]


def _spaced(text: str | None) -> str:
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def _quoted(said: Said) -> str:
    return show_value(str(visible(said)) if said.media else show_said(said)) + (
        f" ({said.response})" if said.response else ""
    )
