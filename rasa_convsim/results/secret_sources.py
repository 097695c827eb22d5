"""Which values of the settings, the project's files and the environment are secrets."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import yaml

from rasa_convsim.scenario import Workspace
from rasa_convsim.values import as_written

Named = tuple[str, str]
"""What a secret is called, and its value."""

_FILES = ("endpoints", "credentials", "integrations")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ANYWHERE = re.compile(
    r"(secrets?|pass(wd|word|wort|phrase|code)s?|kennwort|\bsenha|contrasena|wachtwoord|pwd|token|credentials?"
    r"|(api|access|private|licen[sc]e|secret|auth|app|account|master|signing|encryption) ?keys?)\b"
)
_AT_THE_END = re.compile(
    r"\b(key|(db|sql|mysql|pg|smtp|mail|ftp|ssh|redis)?pass|pw|pat|pin|sig|(hash|hmac) salt|licen[sc]e|jwt|bearer|auth"
    r"|authorization|cookie|(api|access|auth) tokens)"
    r"( (prod|production|live|sandbox|staging|uat|dev|test|old|new|backup|primary|secondary|base|[a-z]{1,2}))*$"
)
_ABOUT_A_SECRET = re.compile(
    r"^(max|min|use|has|is|requires?) |\b(file|path|dir|url|uri|endpoint|host|port|user|username|id|name"
    r"|type|method|algorithm|header|prefix|pattern|length|size|limit|count|ttl|timeout|expiry|seconds|minutes|hours"
    r"|days|enabled|required|provider|backend|store|region|scope)$"
)
_PLAIN_HEADER = re.compile(r"accept.*|content-.*|user-agent|host|origin|(http-)?referer|x-title|.*-version", re.I)
_SWITCH = re.compile(r"|true|false|yes|no|on|off|none|null|0|1", re.I)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SCHEME = re.compile(r"^(Bearer|Basic|Token) +", re.I)
_LOGIN = re.compile(r"(https?)?://([^/@:\s]*)(?::([^/\s]*))?@")
_PAIR = re.compile(r"""(?:^|[?&;\s])([\w-]+)=([^&#;\s]+)|"([\w-]+)": *"([^"]+)\"""")


def configuration(workspace: Workspace) -> dict[str, Any]:
    """The settings, and those of the project's files that hold logins."""
    found = {"conftest": workspace.conftest.model_dump()}
    for path in (workspace.project.layout.root / f"{name}.{suffix}" for name in _FILES for suffix in ("yml", "yaml")):
        # Whoever needs such a file says what is wrong with it. This loader keeps `0123` as it was written.
        with suppress(OSError, ValueError, yaml.YAMLError):
            found[path.name] = yaml.load(path.read_bytes(), yaml.BaseLoader)
    return found


def is_secret_name(name: str) -> bool:
    """True of `DB_PWD`, `apiKey2` and `SECRET_KEY_BASE`; false of `TOKEN_URL`, `max_tokens` and the shell's `PWD`."""
    words = " ".join(_WORD.findall(name)).lower()
    # Vault's `SECRET_ID` is the secret itself.
    if words.endswith("secret id"):
        return True
    if name in ("PWD", "OLDPWD") or _ABOUT_A_SECRET.search(words):
        return False
    return bool(_ANYWHERE.search(words) or _AT_THE_END.search(words))


def secrets_in(value: Any, name: str = "", *, is_header: bool = False) -> Iterator[Named]:
    """The secrets at any depth of a value."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from secrets_in(item, str(key), is_header=name.lower().endswith("headers"))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets_in(item, name, is_header=is_header)
    elif isinstance(text := as_written(value), str):
        if is_secret_name(name) or (is_header and not _PLAIN_HEADER.fullmatch(name)):
            yield from _filled_in(name, text)
        yield from _logins(name, text)
        # A URL's query, a connection string, or JSON.
        for pair in _PAIR.findall(text):
            key, item = filter(None, pair)
            for spelling in {item, unquote(item)} if is_secret_name(key) or name.lower() == "cookie" else ():
                yield from _filled_in(key, spelling)


def _logins(name: str, text: str) -> Iterator[Named]:
    for http, user, password in _LOGIN.findall(text):
        # Alone, a login is a token, unless it is a plain name such as that of `ssh://git@host`.
        secret = password or (user if http or not user.isalpha() else "")
        spellings = [secret, unquote(secret)] if secret else []
        if user and password and "${" not in user + password:
            login = f"{user}:{password}"
            spellings += [login, b64encode(unquote(login).encode(errors="replace")).decode()]
            spellings += [user] if password == "x-oauth-basic" else []
        for spelling in spellings:
            yield from _filled_in(f"{name}_login", spelling)


def _filled_in(name: str, value: str) -> Iterator[Named]:
    """A setting that is secret makes a secret of the variable that fills it, whatever that is called."""
    found = {each: os.environ.get(each, "") for each in _VARIABLE.findall(value)} or {name: value}
    for known_as, text in found.items():
        if not _SWITCH.fullmatch(secret := _SCHEME.sub("", text.strip())):
            yield known_as, secret
