"""Who may ask, and what a browser may do with the answer."""

import secrets
from urllib.parse import quote

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """Without a token, a request must name this machine, or any web site could rebind its own
    name to it. With one, the token stands in for that check, and a cookie remembers it."""

    def __init__(self, app: ASGIApp, host: str, token: str | None) -> None:
        self._app, self._token = app, token
        self._hosts = {"localhost", "127.0.0.1", "[::1]", host}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = list(_HEADERS), self._app

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *headers]
            await send(message)

        request = HTTPConnection(scope)
        host = request.headers.get("host", "").lower()
        name, _, port = (
            host.rpartition(":") if host[-1:].isdigit() and ":" in host else (host, "", "")
        )
        # Cookies are shared between the ports of a host.
        cookie = f"lsi-token-{quote(port)}"
        if self._token is None:
            if name not in self._hosts:
                app = JSONResponse({"error": "This server answers to localhost only."}, 400)
        elif self._is_token(request.query_params.get("token")):
            value = f"{cookie}={self._token}; HttpOnly; Path=/; SameSite=Lax"
            headers.append((b"set-cookie", value.encode()))
        elif not (
            self._is_token(request.headers.get("authorization", "").removeprefix("Bearer "))
            or self._is_token(request.cookies.get(cookie))
        ):
            error = "A token is needed. Open the address that lsi serve printed."
            app = JSONResponse({"error": error}, 401, {"www-authenticate": "Bearer"})
        await app(scope, receive, send_with_headers)

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), str(self._token).encode())
