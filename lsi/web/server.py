"""The application, and the socket that it listens on."""

import asyncio
import logging
import secrets
import socket
from collections.abc import Callable
from functools import partial
from ipaddress import ip_address
from typing import Any

import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from lsi import Index, IndexFileError, LsiError, NotFoundError, UsageError
from lsi.web import api
from lsi.web.assets import ASSETS, asset
from lsi.web.guard import Guard
from lsi.web.originals import original

# uvicorn drops a longer request unread. Up to this, the error can name the parameter at fault.
_LONGEST_REQUEST = 2**22
# How long Ctrl-C waits for answers under way. A browser can leave a download unread for ever.
_STOP_SECONDS = 2


def application(
    index: Index, host: str = "localhost", token: str | None = None, files: bool = False
) -> ASGIApp:
    """With `files`, the files that documents were read from are served too."""
    # A slow route's answers take turns, so that two who open the map do not both lay it out.
    aside, turns = Index(index.path), {name: asyncio.Lock() for name in api.ENDPOINTS}

    async def answer(name: str, request: Request) -> Response:
        endpoint, given = api.ENDPOINTS[name], request.query_params.multi_items()
        try:
            arguments = api.arguments(endpoint, [pair for pair in given if pair[0] != "token"])
            if endpoint.is_slow:
                async with turns[name]:
                    found = await run_in_threadpool(partial(endpoint.answer, aside, **arguments))
            else:
                # An index answers one query at a time, so a thread would only add its own cost.
                found = endpoint.answer(index, **arguments)
        except LsiError as error:
            return _json({"error": str(error)}, _status(error))
        return _json(found | {"serves_files": files} if endpoint.offers_files else found)

    async def file(request: Request) -> Response:
        try:
            return original(index, request.query_params.get("id", ""))
        except LsiError as error:
            return PlainTextResponse(str(error), _status(error))

    async def page(path: str, _: Request) -> Response:
        return asset(path)

    routes = [
        *(Route(f"/api/{name}", partial(answer, name)) for name in api.ENDPOINTS),
        Route("/openapi.json", lambda _: _json(api.openapi())),
        *(Route(path, partial(page, path)) for path in ASSETS),
        *([Route("/file", file)] if files else []),
    ]
    return Guard(Starlette(routes=routes), host, token)


def _status(error: LsiError) -> int:
    return {NotFoundError: 404, IndexFileError: 503}.get(type(error), 400)


def _json(value: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")


def serve(
    index: Index, host: str, port: int, announce: Callable[[str], object], files: bool = False
) -> None:
    """Serve until interrupted. `announce` gets the address, with the token if one is needed."""
    if not 0 <= port <= 65535:
        raise UsageError(f"--port {port} is out of range. Give 1 to 65535, or 0 for any free one.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        message = f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        raise LsiError(message) from None
    with listener:
        # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = listener.getsockname()[:2]
        token = token_for(bound)
        name = f"[{host}]" if ":" in host else host.lower()
        shown = socket.gethostname() if ip_address(bound).is_unspecified else name
        announce(f"http://{shown}:{port}/" + (f"?token={token}" if token else ""))
        config = uvicorn.Config(
            application(index, name, token, files), log_level="warning", access_log=False,
            lifespan="off", ws="none", proxy_headers=False, server_header=False, http="h11",
            h11_max_incomplete_event_size=_LONGEST_REQUEST, timeout_graceful_shutdown=_STOP_SECONDS,
        )  # fmt: skip
        server = uvicorn.Server(config)
        # uvicorn logs a traceback for each answer that it cuts off as it stops.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        server.run([listener])


def token_for(address: str) -> str | None:
    """Make a token, unless only this machine can reach the address."""
    return None if ip_address(address).is_loopback else secrets.token_urlsafe(24)
