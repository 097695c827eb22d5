"""HTTP to a Rasa server, with failures worded as advice and free of secrets."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import httpx
import jwt

from rasa_convsim.assistants.driver.messages import plain
from rasa_convsim.assistants.driver.outages import address
from rasa_convsim.assistants.driver.tracebacks import causes, one_line, shortened
from rasa_convsim.assistants.protocol import Server
from rasa_convsim.errors import UsageError

_PAUSES = (0.2, 1.0)
_PASSING = (429, 502, 503, 504)
_NO_PROXY = {f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")}


class Trouble(Exception):
    """A request got no usable answer."""

    def __init__(self, message: str, status: int | None = None, passing: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.passing = passing or status in _PASSING


class Rest:
    """Only a GET is ever repeated."""

    def __init__(self, server: Server, client: httpx.AsyncClient, timeout: float) -> None:
        self.url = server.url
        self._server = server
        self._client = client
        self._timeout = timeout

    async def get(self, path: str, **query: str) -> Any:
        """The answer's JSON, after a few tries if the network is at fault."""
        for pause in _PAUSES:
            try:
                return await self._request("GET", path, query)
            except Trouble as trouble:
                if not trouble.passing:
                    raise
            await asyncio.sleep(pause)
        return await self._request("GET", path, query)

    async def post(self, path: str, body: Any, **query: str) -> Any:
        """The answer's JSON. A request that failed may still have arrived, so there is no second try."""
        return await self._request("POST", path, query, plain(body))

    async def put(self, path: str, body: Any, **query: str) -> Any:
        """As `post`: what is put also reaches the server's event broker, so it is not safe to repeat."""
        return await self._request("PUT", path, query, body)

    async def _request(self, method: str, path: str, query: dict[str, str], body: Any = None) -> Any:
        token = {"token": self._server.token} if self._server.token else {}
        request = self._client.request(method, self.url + path, params={**query, **token}, json=body)
        try:
            response = await asyncio.wait_for(request, self._timeout)
        except asyncio.TimeoutError:
            raise Trouble(f"the server at {self.url} gave no answer within {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise Trouble(self._unreachable(error), passing=True) from None
        except httpx.InvalidURL:
            raise Trouble(f"{self.url!r} is not a valid address. Correct the URL.") from None
        except ValueError as error:
            raise Trouble(f"the request cannot be sent as JSON: {self._clean(str(error))}") from None
        if not response.is_success:
            raise Trouble(self._refused(path, response), response.status_code)
        try:
            return response.json()
        except ValueError:
            raise Trouble(f"{self.url}{path} did not answer as Rasa does. Correct the URL.", 200) from None

    def _unreachable(self, error: httpx.HTTPError) -> str:
        why = self._clean(one_line(causes(error)[-1]))
        if "CERTIFICATE_VERIFY_FAILED" in why:
            return f"the certificate of {self.url} is not trusted ({why}). Name its authority's file in SSL_CERT_FILE."
        if isinstance(error, httpx.ConnectError):
            return (
                f"no connection could be made to {self.url} ({why}). "
                "Start the server with `rasa run --enable-api`, or correct the URL."
            )
        return f"the connection to {self.url} broke ({why})"

    def _refused(self, path: str, response: httpx.Response) -> str:
        server, status = self._server, response.status_code
        if status == 401 and not (server.token or server.jwt or server.jwt_secret):
            return f"the server at {self.url} wants credentials. Give --token, --jwt or --jwt-secret."
        if status == 401:
            given, flag = ("token", "--auth-token") if server.token else ("JWT", "--jwt-secret")
            return f"the server at {self.url} refused the {given}. It must match the server's own {flag}."
        if status == 403:
            return f'the server at {self.url} forbids {path}. A JWT needs the role "admin".'
        if status == 409:
            return f"the server at {self.url} has no model loaded. Train one and start it again."
        if response.is_redirect:
            return f"{self.url} redirects to {self._clean(response.headers['location'])}. Use that server's URL."
        return f"the server at {self.url} answered {status} for {path}: {shortened(self._clean(response.text))}"

    def _clean(self, text: str) -> str:
        server = self._server
        signed = self._client.headers.get("Authorization", "").removeprefix("Bearer ")
        for secret in filter(None, (signed, server.token, server.jwt_secret, *server.headers.values())):
            text = text.replace(secret, "***")
        return address(text)


@asynccontextmanager
async def rest_client(server: Server, timeout: float) -> AsyncIterator[Rest]:
    """A client for as long as the block lasts."""
    # A kept connection may be closed by the server just as a message is sent, and that cannot be tried again.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    client = httpx.AsyncClient(headers=_headers(server), timeout=None, limits=limits, mounts=_NO_PROXY)
    with _unlogged():
        async with client:
            yield Rest(server, client, timeout)


def _headers(server: Server) -> dict[str, str]:
    bearer = server.jwt or (_signed(server.jwt_secret, server.jwt_method) if server.jwt_secret else None)
    headers = {"Accept": "application/json", **({"Authorization": f"Bearer {bearer}"} if bearer else {})}
    headers |= server.headers
    for name, value in headers.items():
        if not ((name + value).isascii() and (name + value).isprintable()):
            raise UsageError(f'the header "{name}" cannot be sent: it holds a line break or a letter outside ASCII')
    return headers


def _signed(secret: str, method: str) -> str:
    try:
        return jwt.encode({"user": {"username": "rasa-convsim", "role": "admin"}}, secret, algorithm=method)
    except (jwt.PyJWTError, NotImplementedError, ValueError, TypeError):
        raise UsageError(f"no JWT can be signed by {method} with that secret. Correct it, or give --jwt.") from None


@contextmanager
def _unlogged() -> Iterator[None]:
    """httpx logs each request's URL, and Rasa takes its token there."""

    def is_harmless(record: logging.LogRecord) -> bool:
        return "token=" not in record.getMessage()

    logger = logging.getLogger("httpx")
    logger.addFilter(is_harmless)
    try:
        yield
    finally:
        logger.removeFilter(is_harmless)
