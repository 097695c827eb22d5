"""Turns what Rasa only logs, or lets escape, into crashes and outages."""

from __future__ import annotations

import logging
import re
import sys
from typing import Any, Callable

import rasa.core.processor
from rasa.core.actions.action import RemoteAction
from rasa.nlu.extractors import duckling_entity_extractor

from .endpoint import Reported
from .outages import address, is_network_failure, reason
from .sources import Sources
from .tracebacks import causes, frames_of, one_line, shortened, trace
from .turns import CURRENT_TURN, Turn

_DUCKLING_FAILED = "Duckling is down or answered badly: "


class Failures:
    """Listens to one processor."""

    def __init__(self, processor: Any, sources: Sources) -> None:
        self._sources = sources
        self._action_limit = processor.max_number_of_predictions
        processor.on_circuit_break = self._looped
        _overhear(rasa.core.processor, self._processor_logged)
        _overhear(duckling_entity_extractor, _duckling_logged)

    def escaped(self, turn: Turn, error: BaseException) -> None:
        """End a turn out of which Rasa raised; a server would have answered with nothing."""
        node = re.search(r"for node (?:run_)?(\S+?)\d*\.$", str(error))
        culprit = node.group(1) if node else "Rasa"
        cause = error.__cause__ if node and error.__cause__ else error
        if any(frame.f_globals is vars(duckling_entity_extractor) for frame in frames_of(cause)):
            turn.abort(_DUCKLING_FAILED + reason(cause))
        elif is_network_failure(cause):
            turn.abort(f"a service that {culprit} needs is down or answered badly: {reason(cause)}")
        else:
            self._crash(turn, culprit, cause)
            turn.abort()

    def _processor_logged(self, turn: Turn, message: str, error: BaseException | None) -> None:
        quoted = re.search(r"'([^']*)'", message)
        action = quoted.group(1) if quoted else "Rasa"
        if "unknown follow-up action" in message:
            turn.crash(action, "missing", f'the follow-up action "{action}" is not in the domain')
        elif error is None:
            turn.crash(action, "raised", shortened(message))
        elif not any(isinstance(link, Reported) for link in causes(error)):
            self._crash(turn, action, error)

    def _crash(self, turn: Turn, action: str, error: BaseException) -> None:
        # A form calls its validator itself, so Rasa's message names the form where the validator is at fault.
        owners = (frame.f_locals.get("self") for frame in frames_of(error))
        custom = next((owner for owner in owners if isinstance(owner, RemoteAction)), None)
        if custom is None:
            turn.crash(action, "raised", one_line(error), trace(error, self._sources))
        else:
            turn.crash(custom.name(), "invalid_reply", _without_schema(error))

    def _looped(self, tracker: Any, *_: Any) -> None:
        turn = CURRENT_TURN.get()
        names = [event.action_name or event.action_text for event in tracker.events if event.type_name == "action"]
        cycle = ", ".join(dict.fromkeys(names[-self._action_limit :]))
        if turn is not None:
            error = f"Rasa stopped the turn after {self._action_limit} actions without listening: {cycle}"
            turn.crash(names[-1], "looped", error)


class _Overheard(logging.LoggerAdapter):  # type: ignore[type-arg]
    """Takes a module's logger's place. A handler would go deaf once an action called `dictConfig` or `disable`."""

    def __init__(self, logger: logging.Logger, listener: Callable[[Turn, str, BaseException | None], None]) -> None:
        super().__init__(logger, {})
        self._listener = listener

    def log(self, level: int, msg: object, *args: Any, **kwargs: Any) -> None:
        turn = CURRENT_TURN.get()
        if level >= logging.ERROR and turn is not None:
            self._listener(turn, str(msg), sys.exc_info()[1])
        self.logger.log(level, msg, *args, **kwargs)


def _overhear(module: Any, listener: Callable[[Turn, str, BaseException | None], None]) -> None:
    module.logger = _Overheard(logging.getLogger(module.__name__), listener)


def _duckling_logged(turn: Turn, message: str, error: BaseException | None) -> None:
    turn.abort(_DUCKLING_FAILED + (reason(error) if error else address(shortened(message))))


def _without_schema(error: BaseException) -> str:
    # Rasa adds advice to a validation error, and jsonschema the whole schema.
    return one_line(error).partition(". Failed to validate")[0]
