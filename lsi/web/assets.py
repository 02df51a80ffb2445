"""The page's own files."""

from pathlib import Path

from starlette.responses import Response

# The system's table is not asked: Windows may call a script text/plain, which browsers refuse.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_FOLDER = Path(__file__).with_name("static")

ASSETS = {f"/{file.name}": file for file in _FOLDER.iterdir() if file.suffix in _TYPES}
ASSETS["/"] = ASSETS["/index.html"]


def asset(path: str, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    file = ASSETS[path]
    return Response(file.read_bytes(), status, headers, _TYPES[file.suffix])
