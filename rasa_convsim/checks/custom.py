"""A check that is the project's own Python function."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.verdict import Verdict
from rasa_convsim.conversation import Conversation
from rasa_convsim.errors import ConvsimError, UsageError
from rasa_convsim.project.callables import CallableName, load_callable


class PythonCheck(Assertion):
    """The function, given the conversation and the arguments, returns True."""

    key = "python"
    shorthand = "function"

    function: CallableName
    arguments: dict[str, Any] = Field(default_factory=dict)

    _loaded: Callable[..., Any] | None = PrivateAttr(None)

    @property
    def subject(self) -> str:
        return self.function

    def load(self, root: Path) -> Callable[..., Any]:
        """Find the function below the folder that holds `eval/`, or raise the `UsageError` that says why not."""
        function = load_callable(self.function, root)
        if inspect.iscoroutinefunction(function):
            raise UsageError(f'"{self.function}" is async, and a check must be a plain function; remove "async"')
        try:
            inspect.signature(function).bind(None, **self.arguments)
        except TypeError as error:
            raise UsageError(f'"{self.function}" must take the conversation, then the "arguments": {error}') from None
        self._loaded = function
        return function

    def check(self, conversation: Conversation) -> Verdict:
        function = self._loaded or self.load(Path.cwd())
        try:
            answer = function(deepcopy(conversation), **deepcopy(self.arguments))
        except AssertionError as error:
            answer = False, str(error) or "an assert failed"
        except (Exception, SystemExit) as error:
            raise self._broken(f"raised {type(error).__name__}: {error}") from None
        passed, why = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, f"it returned {answer}")
        # A forgotten `return`, or a text that explains a failure, must not pass.
        if not isinstance(passed, bool):
            raise self._broken(f"returned {answer!r:.60}; return True or False, alone or with a message")
        return Verdict("holds" if passed else "unmet", str(why), conversation.last_turn)

    def _broken(self, how: str) -> ConvsimError:
        return ConvsimError(f'the check "{self.function}" {how}. This says nothing about the assistant')
