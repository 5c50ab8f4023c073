"""Who may talk to the service, and how large a request may be."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordrift.errors import WordriftError
from wordrift.web.refusals import STYLE_SHEETS, ask_for_token, refuse, refuse_host

MOST_BYTES = 32_768  # of an address, and of a body
_LEAST_TOKEN = 8
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


@dataclass(frozen=True)
class Access:
    """The default is for loopback: no token, and no name but localhost."""

    token: str | None = None
    names: frozenset[str] = frozenset({"localhost"})
    is_public: bool = False

    @classmethod
    def at(cls, host: str, token: str | None = None, names: Sequence[str] = ()) -> "Access":
        """For a service that listens on `host`. If others can reach it, it gets a token."""
        if token is not None and not re.fullmatch(rf"[\w.~-]{{{_LEAST_TOKEN},}}", token, re.ASCII):
            raise WordriftError(f"--token needs {_LEAST_TOKEN} characters or more: letters, digits and . ~ _ -")
        address = _address(host)
        is_public = host != "localhost" if address is None else not address.is_loopback
        known = {"localhost", *names, *([host, socket.gethostname()] if is_public else [])}
        if token is None and (is_public or names):
            token = secrets.token_urlsafe(24)
        return cls(token, frozenset(name.lower() for name in known), is_public)

    def knows(self, header: str) -> bool:
        """Whether a Host header is ours. Another site can point its own name at this machine, but not an address."""
        match = re.fullmatch(r"(?:\[(.+)\]|([^:]+))(?::[0-9]{1,5})?", header.lower())
        name = (match[1] or match[2]) if match else ""
        address = _address(name)
        return name in self.names or (address is not None and (self.is_public or address.is_loopback))


class Guard:
    """Middleware that refuses a request before any route sees it."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        if not self._access.knows(headers.get("host", "")):
            return refuse_host(request)
        if len(request.scope["query_string"]) > MOST_BYTES:
            return refuse(414, f"An address may have {MOST_BYTES:,} bytes at most.")
        if "transfer-encoding" in headers:
            return refuse(411, "A request with a body needs a Content-Length.")
        if not re.fullmatch("[0-9]{1,9}", length := headers.get("content-length", "0")) or int(length) > MOST_BYTES:
            return refuse(413, f"A request's body may have {MOST_BYTES:,} bytes at most.")
        is_read = request.method in ("GET", "HEAD")
        if _is_cross_site(request) and not (is_read and headers.get("sec-fetch-dest") == "document"):
            return refuse(403, "Other sites may link to this service, but not send it requests.")
        # Another site's form can send any other type without asking first.
        if request.method == "POST" and headers.get("content-type", "").split(";")[0].strip() != "application/json":
            return refuse(415, "Send the body as application/json.")
        return None if self._access.token is None else _sign_in(request, self._access.token)


def _sign_in(request: Request, token: str) -> Response | None:
    def matches(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())

    # Cookies ignore ports, and one machine may serve several indexes.
    cookie = f"wordrift-{(request.scope.get('server') or (None, 0))[1]}"
    if request.scope["path"] == "/" and matches(request.query_params.get("token")):
        response = RedirectResponse("./", 303)
        response.set_cookie(cookie, token, httponly=True, samesite="lax", secure=request.scope["scheme"] == "https")
        return response
    if matches(request.cookies.get(cookie)) or matches(request.headers.get("authorization", "").partition(" ")[2]):
        return None
    return None if request.scope["path"] in STYLE_SHEETS else ask_for_token(request)


def _is_cross_site(request: Request) -> bool:
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != request.headers["host"].lower():
        return True
    return request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
