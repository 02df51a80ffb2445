"""`lsi serve --files`: the file that a document was read from."""

import os

from starlette.responses import FileResponse

from lsi import Index, NotFoundError
from lsi.document import Cause
from lsi.hits.describe import Provenance
from lsi.hits.excerpts import number_of
from lsi.readers.registry import FORMATS, format_by_name
from lsi.store.catalog import Catalog, KnownFile, digest

# A sandboxed page has an origin of its own, and runs no script.
_SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
# A browser's PDF viewer cannot start in a sandbox, and keeps a PDF from the page's origin itself.
_PDF_POLICY = "script-src 'none'; frame-ancestors 'none'"
# What a browser may show. Any other file is a download, whatever the system takes it for.
_SHOWN = {
    ".pdf": "application/pdf",
    **dict.fromkeys((".html", ".htm"), "text/html"),
    **dict.fromkeys((".txt", ".text", ".log", ".md", ".markdown", ".rst", ".tex"), "text/plain"),
    **dict.fromkeys((".jpg", ".jpeg"), "image/jpeg"),
    ".png": "image/png",
}


def original(index: Index, id: str) -> FileResponse:
    with index.collection() as collection:
        snapshot = collection.snapshot
        origin = Provenance.of(snapshot, int(snapshot.documents.files[number_of(snapshot, id)]))
        if not origin.file:
            raise NotFoundError("This document was not read from a file.")
        if _holds_excluded_text(snapshot.catalog(), origin.file):
            raise NotFoundError("This file may also hold something that is kept out of the index.")
    path = origin.absolute
    # The index names files by their real paths, so any link on the way was put there later.
    if os.path.realpath(path) != path or not os.path.isfile(path) or not os.access(path, os.R_OK):
        raise NotFoundError("This file is no longer where it was indexed, or cannot be read.")
    name = os.path.basename(path).encode(errors="replace").decode()
    shown = _SHOWN.get(os.path.splitext(name)[1].lower())
    # A web page declares its own encoding, which a charset here would overrule.
    kind = f"{shown}; charset=utf-8" if shown == "text/plain" else shown
    headers = {
        "content-security-policy": _PDF_POLICY if shown == "application/pdf" else _SANDBOX,
        "content-type": kind or "application/octet-stream",
    }
    disposition = "inline" if shown else "attachment"
    return FileResponse(path, headers=headers, filename=name, content_disposition_type=disposition)


def _holds_excluded_text(catalog: Catalog, file: KnownFile) -> bool:
    """Tell whether a record of the file was removed, or a row or member withheld as a secret."""
    # An archive's hidden and excluded members are passed over without a record.
    if format_by_name(file.path) == FORMATS["zip"]:
        return True
    place = digest(file.path)
    return any(removal.place == place for removal in catalog.removed) or any(
        skip.file == file.id and skip.cause == Cause.WITHHELD_PART for skip in catalog.skipped
    )
