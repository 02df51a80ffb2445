"""Who may ask, and what a browser may do with the answer."""

import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lsi.web.assets import ASSETS, asset

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Checks each request, and adds security headers to each answer.

    A server without a token accepts only a Host header that names this machine, which stops DNS
    rebinding. A server with one requires the token instead, and a cookie remembers it.
    """

    def __init__(self, app: ASGIApp, host: str, token: str | None) -> None:
        self._app, self._token = app, token
        self._hosts = {"localhost", "127.0.0.1", "[::1]", host}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = dict(_HEADERS), self._app

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                for name, value in headers.items():
                    sent.setdefault(name, value)
            await send(message)

        request = HTTPConnection(scope)
        host = request.headers.get("host", "").lower()
        has_port = host[-1:].isdigit() and ":" in host
        name, _, port = host.rpartition(":") if has_port else (host, "", "")
        # Cookies are shared between the ports of a host.
        cookie = f"lsi-token-{quote(port)}"
        if self._token is None:
            if name not in self._hosts:
                app = JSONResponse({"error": "This server answers to localhost only."}, 400)
        elif self._is_token(request.query_params.get("token")):
            # With no Path, it keeps to the folder that a proxy has put the page in.
            headers["set-cookie"] = f"{cookie}={self._token}; HttpOnly; SameSite=Lax"
        elif not (
            self._is_token(request.headers.get("authorization", "").removeprefix("Bearer "))
            or self._is_token(request.cookies.get(cookie))
        ):
            app = _without_token(request)
        await app(scope, receive, send_with_headers)

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), str(self._token).encode())


def _without_token(request: HTTPConnection) -> Response:
    """The page itself holds nothing of the index. It loads, and asks for the token."""
    path, challenge = request.scope["path"], {"www-authenticate": "Bearer"}
    if path in ASSETS:
        return asset(path, 401, challenge) if path == "/" else asset(path)
    if path == "/file" and "text/html" in request.headers.get("accept", ""):
        return RedirectResponse(f"./?id={quote(request.query_params.get('id', ''))}", 303)
    error = "A token is needed. Open the address that lsi serve printed."
    return JSONResponse({"error": error}, 401, challenge)
