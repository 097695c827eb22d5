"""Hides the logs of Rasa and its libraries, or sends them to stderr."""

from __future__ import annotations

import logging
import sys
import warnings
from contextlib import ExitStack, contextmanager
from typing import Iterator

_NOISY = ("rasa", "rasa_sdk", "tensorflow", "absl", "apscheduler", "matplotlib", "py.warnings")


@contextmanager
def routed_logs(show: bool) -> Iterator[None]:
    """Take over logging, structlog and warnings, and give them back as they were."""
    handler = logging.StreamHandler(sys.stderr) if show else logging.NullHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    level = logging.INFO if show else logging.CRITICAL
    with ExitStack() as stack:
        stack.enter_context(_root_logger(handler, show))
        for name in _NOISY:
            stack.enter_context(_diverted(logging.getLogger(name), handler, level))
        stack.enter_context(_structlog_through_logging())
        stack.enter_context(_warnings(show))
        yield


@contextmanager
def _root_logger(handler: logging.Handler, show: bool) -> Iterator[None]:
    root = logging.getLogger()
    handlers, level, disabled = list(root.handlers), root.level, root.manager.disable
    # With no handler here the actions' warnings would reach stderr, and TensorFlow would install its own.
    if not handlers:
        root.addHandler(handler)
        root.setLevel(logging.INFO if show else level)
    try:
        yield
    finally:
        root.handlers[:] = handlers
        root.setLevel(level)
        logging.disable(disabled)


@contextmanager
def _diverted(logger: logging.Logger, handler: logging.Handler, level: int) -> Iterator[None]:
    propagate, before = logger.propagate, logger.level
    logger.addHandler(handler)
    logger.propagate = False
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = propagate
        logger.setLevel(before)


@contextmanager
def _structlog_through_logging() -> Iterator[None]:
    try:
        import structlog
    except ImportError:  # Rasa brings it from 3.6 on.
        yield
        return
    before = structlog.get_config() if structlog.is_configured() else None
    # Left as it comes, structlog prints Rasa's debug lines to stdout.
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, structlog.dev.ConsoleRenderer(colors=False)],
        logger_factory=lambda *_: logging.getLogger("rasa.structlog"),
        wrapper_class=structlog.stdlib.BoundLogger,
        cache_logger_on_first_use=False,
    )
    try:
        yield
    finally:
        structlog.reset_defaults()
        if before:
            structlog.configure(**before)


@contextmanager
def _warnings(show: bool) -> Iterator[None]:
    with warnings.catch_warnings():
        # Either filter overrides a host's "error", under which Rasa cannot even be imported.
        warnings.simplefilter("default" if show else "ignore")
        warnings.simplefilter("ignore", DeprecationWarning)
        if not show:
            warnings.showwarning = lambda *_, **__: None  # Libraries add filters of their own.
        yield
