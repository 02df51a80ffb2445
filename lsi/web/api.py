"""The API's routes. One table gives both their parameters and their OpenAPI description."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import lsi
from lsi import Index, UsageError
from lsi.options import FILTERS, LONGEST_REMOTE_TEXT, OPERATORS_HELP, check_count
from lsi.rank import RANKERS
from lsi.web.browsing import browse
from lsi.web.readable import readable_summary
from lsi.web.reader import read

MOST_HITS, MOST_REPEATS = 1000, 50


class Parameter(NamedTuple):
    kind: str
    purpose: str
    is_repeated: bool = False


class Endpoint(NamedTuple):
    """A route of the API.

    If it `is_slow`, it runs in a thread on a second connection, so that searches need not wait.
    `own` overrides entries of PARAMETERS. With `offers_files`, the answer also says whether the
    server was started with `--files`.
    """

    summary: str
    answer: Callable[..., dict[str, Any]]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    is_slow: bool = False
    own: Mapping[str, Parameter] = {}
    offers_files: bool = False

    def parameter(self, name: str) -> Parameter:
        return self.own.get(name) or PARAMETERS[name]


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "1", "false", "0"):
        raise ValueError(text)
    return text.lower() in ("true", "1")


_PARSERS: dict[str, Callable[[str], Any]] = {
    "string": str, "integer": int, "number": float, "boolean": _boolean,
}  # fmt: skip
PARAMETERS = {
    "q": Parameter("string", "Plain text, unless operators are asked for."),
    "operators": Parameter("boolean", OPERATORS_HELP),
    "prefix": Parameter("boolean", "The last word may be unfinished."),
    "correct": Parameter("boolean", "Correct unknown words, as is the default."),
    "sort": Parameter("string", "Order by a field: FIELD or FIELD:desc."),
    "id": Parameter("string", "A document's id."),
    "text": Parameter("string", "A text to compare with."),
    "unlike": Parameter("string", "The id of a document to steer away from.", True),
    "n": Parameter("integer", f"How many to list, at most {MOST_HITS}."),
    "mode": Parameter("string", f"The ranker: {', '.join(RANKERS)}."),
    "scaling": Parameter("number", "Compare vectors scaled by Σ to this power."),
    "min_score": Parameter("number", "Leave out hits that score less."),
    "where": Parameter(
        "string", "FIELD=VALUE, also with !=, <, <=, >, >= or ~= (has words).", True
    ),
    "path": Parameter("string", "Only files that match this glob.", True),
    "exclude": Parameter("string", "No files that match this glob.", True),
    "phrase": Parameter("string", "These words must occur.", True),
    "without": Parameter("string", "This word must not occur.", True),
    "passages": Parameter("boolean", "List passages with their whole text, not documents."),
    "distinct": Parameter("boolean", "List only the first of several copies."),
    "explain": Parameter("boolean", "Give the words behind each score."),
    "encoder": Parameter("string", "none, for plain LSI. The server chooses the model."),
    "pages": Parameter("string", "Only these pages, as in 3-5."),
    "passage": Parameter("integer", "The passage to open at, from 1."),
    "at": Parameter("integer", "The offset in the text to open at."),
    "group": Parameter("integer", "Only this group of the map, from its centre outward."),
    "skip": Parameter("integer", "Leave out this many points at the start."),
}
_SCORING = "mode", "scaling", "min_score", "encoder"
_RANKING = "n", *_SCORING, "passages", "distinct", "explain", *FILTERS
_READING = "operators", "prefix", "correct"


def _permitted(index: Index, options: dict[str, Any]) -> dict[str, Any]:
    """A client may turn the server's encoder off, but never make it fetch or load another."""
    asked = options.pop("encoder", None)
    if asked not in (None, "none") and asked != index.encoder:
        raise UsageError("The server chooses the encoder. Start it with: lsi serve --encoder NAME")
    return options | {"encoder": "none" if asked == "none" else None}


def _search(index: Index, q: str | None = None, **options: Any) -> dict[str, Any]:
    if q is None and options.keys().isdisjoint(("sort", *FILTERS)):
        raise UsageError("The parameter q is missing. Add it to the address, or add a filter.")
    hits = index.search(q or "", **_permitted(index, options))
    return hits.to_dict(options.get("passages", False))


def _similar(index: Index, id: str | None = None, **options: Any) -> dict[str, Any]:
    if id is None and "text" not in options:
        raise UsageError("Give an id, or a text.")
    return index.similar(id, **_permitted(index, options)).to_dict(options.get("passages", False))


def _terms(index: Index, q: str, **options: Any) -> dict[str, Any]:
    return index.similar_terms(q, **options).to_dict()


def _map(
    index: Index, q: str = "", n: int = 5000, skip: int = 0, group: int | None = None, **given: Any
) -> dict[str, Any]:
    check_count(n)
    if skip < 0:
        raise UsageError(f"skip={skip} is out of range. Give 0 or more.")
    filters = {name: given[name] for name in FILTERS if name in given}
    hits = index.search(q, min(n, MOST_HITS), encoder="none", **given) if q else None
    passages = {hit.id: hit.passage for hit in hits or ()}
    found = index.map_points(skip + n, ids=list(passages) if q else None, group=group, **filters)
    points = [point | {"passage": passages.get(point["id"], 1)} for point in found["points"][skip:]]
    return found | {"points": points}


ENDPOINTS = {
    "search": Endpoint("As `lsi search --json`.", _search, (), ("q", *_READING, "sort", *_RANKING)),
    "similar": Endpoint(
        "As `lsi similar --json`.", _similar, (), ("id", "text", "unlike", *_RANKING)
    ),
    "terms": Endpoint(
        "As `lsi terms --json`.",
        _terms,
        ("q",),
        ("n", "scaling", "unlike"),
        own={"unlike": Parameter("string", "A word to subtract, as in an analogy.", True)},
    ),
    "summary": Endpoint(
        "As `lsi summary --json`.",
        lambda index, **options: index.summary(**options).to_dict(),
        ("id",),
        ("n",),
        is_slow=True,
    ),
    "get": Endpoint(
        "As `lsi get --json`.",
        lambda index, **options: index.get(**options).to_dict(),
        ("id",),
        ("pages", "passages"),
        own={"passages": Parameter("string", "Only these passages, as in 3-5.")},
    ),
    "info": Endpoint("As `lsi info --json`.", lambda index: index.info().to_dict()),
    "fields": Endpoint(
        "The fields that have few values, and how often each occurs.",
        lambda index: {"fields": index.facets()},
        is_slow=True,
    ),
    "browse": Endpoint(
        "For the page: hits with their copies, their number, and facets.",
        lambda index, **options: browse(index, **_permitted(index, options)),
        (),
        ("q", "mode", *_READING, "sort", "n", "explain", "encoder", *FILTERS),
        offers_files=True,
    ),
    "read": Endpoint(
        "For the page: a document, formatted, with a query's words marked.",
        read,
        ("id",),
        ("q", "mode", *_READING, "passage", "at"),
        offers_files=True,
    ),
    "read_summary": Endpoint(
        "For the page: a summary without Markdown's syntax.",
        readable_summary,
        ("id",),
        is_slow=True,
    ),
    "map": Endpoint(
        "Documents as points: a sample, a group, or the hits of a query.",
        _map,
        (),
        ("q", "mode", *_READING, "group", "n", "skip", *FILTERS),
        is_slow=True,
    ),
}


def arguments(endpoint: Endpoint, pairs: list[tuple[str, str]]) -> dict[str, Any]:
    """Check a request's parameters, and give them their types."""
    known, given = endpoint.required + endpoint.optional, dict[str, list[str]]()
    for name, text in pairs:
        given.setdefault(name, []).append(text)
    if missing := [name for name in endpoint.required if name not in given]:
        raise UsageError(f"The parameter {missing[0]} is missing. Add it to the address.")
    found: dict[str, Any] = {}
    for name, texts in given.items():
        if name not in known:
            raise UsageError(
                f"No parameter is called {name[:50]}. Use: {', '.join(known) or 'none'}."
            )
        kind, _, is_repeated = endpoint.parameter(name)
        most = MOST_REPEATS if is_repeated else 1
        if len(texts) > most:
            raise UsageError(f"{name} is given {len(texts):,} times. The limit is {most}.")
        if sum(map(len, texts)) > LONGEST_REMOTE_TEXT:
            raise UsageError(
                f"{name} is too long. The limit is {LONGEST_REMOTE_TEXT:,} characters."
            )
        try:
            values = list(map(_PARSERS[kind], texts))
        except ValueError:
            raise UsageError(f"{name} must be of type {kind}, and is {texts[0][:50]!r}.") from None
        found[name] = values if is_repeated else values[0]
    if found.get("n", 0) > MOST_HITS:
        raise UsageError(f"n is too large. The limit is {MOST_HITS:,}.")
    return found


def openapi() -> dict[str, Any]:
    def parameter(name: str, endpoint: Endpoint) -> dict[str, Any]:
        kind, purpose, is_repeated = endpoint.parameter(name)
        schema = {"type": "array", "items": {"type": kind}} if is_repeated else {"type": kind}
        return {
            "name": name,
            "in": "query",
            "required": name in endpoint.required,
            "description": purpose,
            "schema": schema,
        }

    def response(description: str, **schema: Any) -> dict[str, Any]:
        content = {"application/json": {"schema": {"type": "object", **schema}}}
        return {"description": description, "content": content}

    def operation(name: str, endpoint: Endpoint) -> dict[str, Any]:
        names = endpoint.required + endpoint.optional
        error = response("The cause, and the next step.", properties={"error": {"type": "string"}})
        return {
            "operationId": name,
            "summary": endpoint.summary,
            "parameters": [parameter(name, endpoint) for name in names],
            "responses": {"200": response("The answer."), "default": error},
        }

    return {
        "openapi": "3.1.0",
        "info": {"title": "lsi", "version": lsi.__version__},
        "paths": {f"/api/{name}": {"get": operation(name, e)} for name, e in ENDPOINTS.items()},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }
