"""HTTP: addresses, the key, proxies, retries, and problems as exceptions."""

import ipaddress
import itertools
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias
from urllib.parse import quote, unquote, urlencode

import orjson
import urllib3
from urllib3.exceptions import HTTPError, SSLError

from ._values import plain
from .errors import KankeiError, Unreachable

Json: TypeAlias = Any

CHUNK_BYTES = 1 << 18
PAGE_SIZE = 1000
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60
# urllib3 applies this to each write as well, and a busy server may read nothing for a while.
CONNECT_SECONDS = 120

log = logging.getLogger("kankei")


def route(*segments: str, **query: object) -> str:
    """A path under /v1 with its query, each part escaped. Missing values are left out."""
    values = ((name, plain(value)) for name, value in query.items())
    pairs = [(name, _spell(value)) for name, value in values if value is not None]
    path = "/v1/" + "/".join(map(_escape, segments))
    return f"{path}?{urlencode(pairs, quote_via=quote)}" if pairs else path


def _escape(segment: str) -> str:
    if not segment:
        raise ValueError("a name or an id cannot be empty")
    # A bare "." or ".." would be resolved as a step in the path.
    return quote(segment, safe="") if segment.strip(".") else "%2E" * len(segment)


def _spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class Transport:
    """A pool of connections to one server."""

    def __init__(self, url: str, api_key: str | None, timeout: float | None, retries: int) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        address = urllib3.util.parse_url(self.url)
        if address.scheme not in ("http", "https") or not address.host:
            raise ValueError(f"{url!r} is not an address such as http://127.0.0.1:7440")
        if address.auth:
            raise ValueError("give the key as api_key or KANKEI_API_KEY, not in the address")
        if api_key and not api_key.isprintable():
            raise ValueError("the API key has a line break or a control character in it")
        # Header values are sent as Latin-1, and the server compares the key's UTF-8 bytes.
        bearer = f"Bearer {api_key}".encode().decode("latin-1")
        self._headers = {"Authorization": bearer} if api_key else {}
        self._timeout = urllib3.Timeout(connect=timeout or CONNECT_SECONDS, read=timeout)
        self._retries = retries
        self._pool = _pool(address)

    def close(self) -> None:
        self._pool.clear()

    def call(self, method: str, target: str, json: object = None) -> Json:
        """Sends JSON, if any, and reads JSON. An empty answer is None."""
        if json is None:
            return self.read_json(self.send(method, target))
        body = orjson.dumps(json, default=_as_json)
        headers = {"Content-Type": "application/json"}
        return self.read_json(self.send(method, target, lambda: body, headers))

    def pages(self, key: str, limit: int | None, *segments: str, **query: object) -> Json:
        """The first answer of a paged list, with the later pages' items added under `key`."""

        def page(have: int, cursor: str | None) -> Json:
            size = PAGE_SIZE if limit is None else min(PAGE_SIZE, limit - have)
            return self.call("GET", route(*segments, **query, limit=size, cursor=cursor))

        answer = page(0, None)
        while answer["next"] is not None and (limit is None or len(answer[key]) < limit):
            more = page(len(answer[key]), answer["next"])
            answer[key] += more[key]
            answer["next"] = more["next"]
        return answer

    def stream(self, target: str) -> Iterator[bytes]:
        response = self.send("GET", target, preload=False)
        try:
            yield from response.stream(CHUNK_BYTES)
        except HTTPError as error:
            detail = f"the answer from {self.url} broke off: ask again"
            raise Unreachable("unreachable", detail) from error
        finally:
            # A connection with an unread rest must not serve another request.
            response.close()
            response.release_conn()

    def send(
        self,
        method: str,
        target: str,
        body: Callable[[], bytes | Iterable[bytes]] | None = None,
        headers: Mapping[str, str] | None = None,
        preload: bool = True,
    ) -> urllib3.BaseHTTPResponse:
        """Sends a request until it succeeds or may not be repeated. `body` makes it anew."""
        for attempt in itertools.count():
            pause: float | None = FIRST_PAUSE_SECONDS * 2 ** min(attempt, 10)
            try:
                response = self._pool.request(
                    method,
                    self.url + target,
                    body=body() if body else None,
                    headers={**self._headers, **(headers or {})},
                    timeout=self._timeout,
                    preload_content=preload,
                    retries=False,
                    redirect=False,
                )
                if 200 <= response.status < 300:
                    return response
                failure = self._problem(response)
                pause = _pause_for(response, failure.code, pause)
            except HTTPError as error:
                failure = self._no_answer(error)
                pause = None if isinstance(error, SSLError) else pause
            if pause is None or attempt >= self._retries:
                break
            pause = min(pause, LONGEST_PAUSE_SECONDS)
            log.warning("trying again in %g s: %s", pause, failure.detail)
            time.sleep(pause)
        raise failure

    def read_json(self, response: urllib3.BaseHTTPResponse) -> Json:
        try:
            return orjson.loads(response.data or b"null")
        except ValueError:
            raise self._foreign(response) from None

    def _problem(self, response: urllib3.BaseHTTPResponse) -> KankeiError:
        try:
            problem = orjson.loads(response.data)
            extras = problem.get("line"), problem.get("closest") or ()
            return KankeiError(problem["code"], problem["detail"], response.status, *extras)
        except (ValueError, KeyError, AttributeError):
            return self._foreign(response)

    def _foreign(self, response: urllib3.BaseHTTPResponse) -> KankeiError:
        detail = f"{self.url} answered {response.status}, but not as kankei does: check the address"
        return KankeiError("unexpected_answer", detail, response.status)

    def _no_answer(self, error: HTTPError) -> KankeiError:
        cause = error.__cause__ or error.__context__ or error
        remedy = "start `kankei serve`, or give its address in KANKEI_URL"
        failure = Unreachable("unreachable", f"no answer from {self.url} ({cause}): {remedy}")
        failure.__cause__ = error
        return failure


def _pause_for(response: urllib3.BaseHTTPResponse, code: str, usual: float | None) -> float | None:
    """How long to wait before a retry, or None if a retry would not help."""
    if response.status not in (429, 502, 503, 504):
        return None
    try:
        return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
    except (KeyError, HTTPError):
        # kankei names a time whenever waiting helps. A proxy that has lost it seldom does.
        return usual if code == "unexpected_answer" else None


def _as_json(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else plain(value)


def _pool(address: urllib3.util.Url) -> urllib3.PoolManager:
    # A proxy from the environment cannot reach this machine's loopback, and must not see its text.
    if not _is_local(address.host or ""):
        from urllib.request import getproxies, proxy_bypass

        proxies = getproxies()
        proxy = proxies.get(address.scheme or "") or proxies.get("all")
        if proxy and not proxy_bypass(address.netloc or ""):
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            user = urllib3.util.parse_url(proxy).auth
            headers = urllib3.make_headers(proxy_basic_auth=user and unquote(user))
            return urllib3.ProxyManager(proxy, proxy_headers=headers, maxsize=32)
    return urllib3.PoolManager(maxsize=32)


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
