"""Settles how the assistant is reached: flags beat the chosen environment, which beats the other settings."""

import os
import shutil
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from pydantic import PositiveFloat, ValidationError

from rasa_convsim.assistants import Server, Target
from rasa_convsim.errors import UsageError, suggestion
from rasa_convsim.files import expand_variables
from rasa_convsim.scenario.setup import AssistantSettings, Environment
from rasa_convsim.values import UserInput, map_texts

_CREDENTIALS = ("token", "jwt", "jwt_secret")
_LOCAL_ONLY = ("model", "train", "rasa_python", "actions")


class TargetOptions(UserInput):
    """The flags that say which assistant is tested."""

    project: Path | None = None
    model: Path | None = None
    train: bool = False
    rasa_python: Path | None = None
    keep_warm: bool = False
    """Leave the assistant loaded for the next command. A running server is so already."""
    actions: str | None = None
    """An action server's URL, or `stubs`."""
    url: str | None = None
    env: str | None = None
    token: str | None = None
    jwt: str | None = None
    jwt_secret: str | None = None
    turn_timeout: PositiveFloat | None = None
    verbose: bool = False
    """Show Rasa's own logs, on stderr."""


def chosen_environment(settings: AssistantSettings, name: str | None) -> Environment:
    """The settings, with those of the named environment in their place."""
    if name is None:
        return Environment(**settings.surroundings())
    if name not in settings.environments:
        raise UsageError(f'no environment "{name}" in conftest.yml; {suggestion(name, settings.environments)}')
    try:
        own = map_texts(settings.environments[name].model_dump(exclude_unset=True), expand_variables)
        return Environment(**{**settings.surroundings(), **own})
    except ValidationError as error:
        # Pydantic's own message would repeat the value, which may be a secret.
        first = error.errors()[0]
        raise UsageError(f'"{first["loc"][0]}" of the environment "{name}": {first["msg"]}') from None
    except ValueError as error:
        raise UsageError(f'the environment "{name}": {error}') from None


def target_of(environment: Environment, options: TargetOptions, root: Path) -> Target:
    """What to connect to. Paths in settings are relative to `root`."""
    timeout = options.turn_timeout or environment.turn_timeout
    # An empty --url, as from an unset variable, must not quietly test the local assistant.
    url = environment.url if options.url is None else options.url
    if url is not None:
        _refuse(options, _LOCAL_ONLY, "does not apply to a running server; leave it out")
        return Target(turn_timeout=timeout, server=_server(url, environment, options))
    _refuse(options, _CREDENTIALS, "is for a running server; add --url")
    actions = environment.actions if options.actions is None else options.actions
    return Target(
        model=options.model.resolve() if options.model else None,
        train=options.train,
        turn_timeout=timeout,
        show_logs=options.verbose,
        python=_python(options.rasa_python, Path.cwd()) or _python(environment.rasa_python, root),
        home=root,
        keep_warm=environment.keep_warm_minutes * 60 if options.keep_warm else None,
        actions_url=None if actions is None or actions == "stubs" else _webhook(actions),
        stubs_only=actions == "stubs",
        variables=environment.action_environment,
        shortcuts=environment.shortcuts,
    )


def _refuse(options: TargetOptions, names: tuple[str, ...], why: str) -> None:
    for name in names:
        if getattr(options, name):
            raise UsageError(f"--{name.replace('_', '-')} {why}")


def _python(named: str | Path | None, base: Path) -> Path | None:
    if named is None:
        return None
    path = Path(os.path.expanduser(named))
    command = shutil.which(path) if len(path.parts) == 1 and not (base / path).exists() else None
    return Path(command).absolute() if command else base / path


def _server(url: str, environment: Environment, options: TargetOptions) -> Server:
    parts = _split(url, "the server's URL", "http://localhost:5005")
    if parts.query or "@" in parts.netloc:
        raise UsageError(
            "the server's URL is shown in results, so it may hold no token or password. "
            'Give --token or --jwt, or "headers" in an environment'
        )
    sources = (
        {name: getattr(options, name) for name in _CREDENTIALS},
        {name: getattr(environment, name) for name in _CREDENTIALS},
        {name: os.environ.get(f"CONVSIM_{name.upper()}") for name in _CREDENTIALS},
    )
    given = next((source for source in sources if any(source.values())), {})
    path = parts.path.rstrip("/").removesuffix("/webhooks/rest/webhook")
    return Server(
        url=f"{parts.scheme}://{parts.netloc}{path}",
        jwt_method=environment.jwt_method,
        headers=environment.headers,
        **{name: value.strip() for name, value in given.items() if value},
    )


def _webhook(url: str) -> str:
    parts = _split(url, "--actions", 'http://localhost:5055/webhook, or the word "stubs"')
    return parts.geturl() if parts.path.strip("/") else parts._replace(path="/webhook").geturl()


def _split(url: str, what: str, example: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in parts.netloc:
            return parts
    except ValueError:
        pass
    raise UsageError(f"{what} is not an HTTP address; write it like {example}")
