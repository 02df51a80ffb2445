"""Index, the one public noun. Each method hands over to a package below."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from lsi.hits.results import Hits, Terms
from lsi.options import (
    EncoderChoice,
    FilterOptions,
    Filters,
    Options,
    Passages,
    QueryOptions,
    SearchOptions,
    Texts,
    several,
)
from lsi.store.collection import Collection
from lsi.store.memory import MEMORY
from lsi.store.reader import Reader, locate, real_path
from lsi.vectors.encoder.choice import Encoders

# A command from the terminal should load nothing that it does not use.
if TYPE_CHECKING:
    from threading import Event

    from lsi.explore.clusters import Cluster
    from lsi.explore.duplicates import Group
    from lsi.explore.related import Related
    from lsi.explore.selection import Selection
    from lsi.explore.senses import Sense
    from lsi.explore.topics import Topic
    from lsi.hits.excerpts import Excerpt, Span
    from lsi.linalg.arrays import Array
    from lsi.progress import Changes, Progress
    from lsi.store.summary import Info
    from lsi.sync.requests import BuildOptions, Paths, Request
    from lsi.toolkit.summaries import Summary

FilePath = str | os.PathLike[str]


class Index:
    """One index. Threads may share it, and it notices when another process updates its file.

    Every method takes the options of its command, with underscores for dashes.
    """

    def __init__(self, path: FilePath) -> None:
        """Name a file, which need not exist yet. Most programs want `build` or `open`."""
        self._given = locate(path)
        self._reader = Reader(self._given)
        self._latest: Collection | None = None
        self._encoders = Encoders()
        self.path = self._reader.path

    @classmethod
    def build(
        cls,
        sources: "Paths" = (),
        path: FilePath | None = None,
        *,
        documents: Iterable[Any] | None = None,
        **options: "Unpack[BuildOptions]",
    ) -> Self:
        """Create an index, or add to the one at `path`, as `lsi index` does. See `add`.

        With the path ":memory:", or with no path and only objects to index, it stays in memory.
        """
        from lsi.sync.requests import Request

        request = Request.of(sources, documents, options)
        # An empty list of texts is not a call to refresh whatever index is at hand.
        names_files = request.paths or (request.refresh and isinstance(sources, tuple))
        index = cls(locate(path or (None if names_files else MEMORY), look_upward=False))
        index._update(request, options.get("progress"))
        return index

    @classmethod
    def open(cls, path: FilePath | None = None, *, encoder: EncoderChoice | None = None) -> Self:
        """Open the index at `path`, at LSI_INDEX, or in the nearest `index/lsi.db`.

        Searches that name no encoder use `encoder`, in place of the one that the index remembers.
        """
        index = cls(locate(path))
        with index.collection():
            index._encoders.make_default(encoder)
            return index

    def add(
        self,
        sources: "Paths" = (),
        *,
        documents: Iterable[Any] | None = None,
        **options: "Unpack[BuildOptions]",
    ) -> "Changes":
        """Add or update paths, Documents, texts, mappings or the rows of a data frame.

        Strings are taken for paths if they all look like paths. Those in `documents` never are.
        """
        from lsi.sync.requests import Request

        return self._update(Request.of(sources, documents, options), options.get("progress"))

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write a copy of the index to a file, which replaces another only with `force`."""
        from lsi.store.transactions import save

        save(self._reader, Path(path), force)

    def refresh(self, **options: "Unpack[BuildOptions]") -> "Changes":
        """Read what has changed in all the sources."""
        return self.add(**options)

    def watch(
        self,
        on_change: "Callable[[Changes], object] | None" = None,
        *,
        stop: "Event | None" = None,
        jobs: int | None = None,
        memory: int | str | None = None,
        progress: "Progress | None" = None,
    ) -> None:
        """Follow the sources until `stop` is set. Other threads can search meanwhile.

        `on_change` is called once the index has caught up, and then after each change to it.
        """
        from threading import Event

        from lsi.progress import Progress
        from lsi.sync.requests import Request
        from lsi.sync.watch import watch

        def refresh(within: Sequence[str], progress: Progress) -> "Changes":
            request = Request(refresh=True, within=within, jobs=jobs, memory=memory)
            return self._update(request, progress)

        report = on_change or (lambda _: None)
        watch(self.path, refresh, report, progress or Progress(), stop or Event())

    def remove(
        self, ids: Texts = None, *, source: Texts = None, progress: "Progress | None" = None
    ) -> "Changes":
        """Erase documents, by id or path, or whole sources."""
        from lsi.sync.requests import Request

        return self._update(Request(remove=several(ids), remove_sources=several(source)), progress)

    def search(self, query: str = "", n: int = 10, **options: Unpack[QueryOptions]) -> Hits:
        """Rank the documents for a text. With filters and no text, list those that pass."""
        return self.search_many([query], n, **options)[0]

    def search_many(
        self, queries: Iterable[str], n: int = 10, **options: Unpack[QueryOptions]
    ) -> list[Hits]:
        """Answer a batch of queries from one state of the index."""
        from lsi.hits.search import read, search

        asked = Options.of(n, options)
        with self.collection() as collection:
            parsed = [read(collection, text, asked) for text in queries]
            return search(collection, parsed, asked, self._suggest)

    def similar(
        self,
        ids: Texts = None,
        n: int = 10,
        *,
        text: str | None = None,
        file: FilePath | None = None,
        unlike: Texts = None,
        **options: Unpack[SearchOptions],
    ) -> Hits:
        """Rank the documents by likeness to some of them, to a text or to a file."""
        from lsi.hits.search import encoder_for
        from lsi.hits.similar import similar

        texts = several(text)
        if file is not None:
            from lsi.readers.files import read_text

            texts += (read_text(file),)
        asked = Options.of(n, options)
        with self.collection() as collection:
            hits, ignored = similar(collection, several(ids), texts, several(unlike), asked)
            chosen = encoder_for(collection, asked)
        found = Hits(hits, ignored, self._suggest)
        found.encoder, found.notes = chosen.name, list(chosen.notes)
        return found

    def similar_all(self, n: int = 10, **options: Unpack[SearchOptions]) -> Iterator["Related"]:
        """Stream every document's neighbours. Drafts are left out."""
        from lsi.explore.related import related

        with self.collection() as collection:
            return related(collection, Options.of(n, options))

    def similar_terms(
        self, words: Texts, n: int = 10, *, unlike: Texts = None, scaling: float | None = None
    ) -> Terms:
        """List the terms that the collection uses most like some words, and `unlike` others."""
        from lsi.explore.terms import similar_terms

        liked, disliked = " ".join(several(words)), " ".join(several(unlike))
        with self.collection() as collection:
            terms, ignored = similar_terms(collection, liked, n, scaling, disliked)
        return Terms(terms, ignored, self._suggest)

    def senses(self, word: str, n: int = 10, **filters: Unpack[FilterOptions]) -> list["Sense"]:
        """Separate the meanings of a word, each with `n` neighbours and an example."""
        from lsi.explore.senses import senses

        with self.collection() as collection:
            return senses(collection, word, n, Filters.of(**filters))

    def topics(
        self, n: int = 10, *, rotate: bool = False, **filters: Unpack[FilterOptions]
    ) -> list["Topic"]:
        """Describe the strongest latent dimensions."""
        from lsi.explore.topics import topics

        with self._selection(filters) as selection:
            return topics(selection, n, rotate)

    def clusters(
        self, count: int | None = None, **filters: Unpack[FilterOptions]
    ) -> list["Cluster"]:
        """Group the documents by subject, into as many groups as fit best unless told."""
        from lsi.explore.clusters import clusters

        with self._selection(filters) as selection:
            return clusters(selection, count)

    def duplicates(
        self, *, min_similarity: float | None = None, **filters: Unpack[FilterOptions]
    ) -> list["Group"]:
        """Find groups of copies and near copies."""
        from lsi.explore.duplicates import duplicates

        with self._selection(filters) as selection:
            return duplicates(selection, min_similarity)

    def ids(self, **filters: Unpack[FilterOptions]) -> list[str]:
        """List the documents, in the order of the rows of `vectors` and `compare`."""
        from lsi.toolkit.vectors import ids

        with self.collection() as collection:
            return ids(collection, Filters.of(**filters))

    def vectors(self, ids: Texts = None, *, scaling: float = 1.0) -> "Array":
        """Return a unit row of VΣᴾ for some whole documents, or for all. P is `scaling`."""
        from lsi.toolkit.vectors import of_documents, selected

        with self.collection() as collection:
            return of_documents(selected(collection, ids), scaling)

    def transform(self, texts: Passages, *, scaling: float = 1.0, strict: bool = True) -> "Array":
        """Fold texts in. One with no known word is an error or, unless `strict`, a row of zeros."""
        from lsi.toolkit.vectors import of_texts

        with self.collection() as collection:
            return of_texts(collection, texts, scaling, strict)

    def term_vectors(self, words: Texts, *, scaling: float = 1.0) -> "Array":
        """Return a unit row of UΣᴾ for each word."""
        from lsi.toolkit.vectors import of_words

        with self.collection() as collection:
            return of_words(collection, words, scaling)

    def compare(
        self,
        ids: Texts = None,
        others: Texts = None,
        *,
        texts: Passages | None = None,
        other_texts: Passages | None = None,
        scaling: float = 1.0,
    ) -> "Array":
        """Return cosines, with a row for each of `ids` and `texts`, or else for every document.

        The columns are `others` and `other_texts`, or else the same as the rows.
        """
        from lsi.toolkit.comparison import Side, compare

        with self.collection() as collection:
            return compare(collection, Side(ids, texts), Side(others, other_texts), scaling)

    def summary(self, id: FilePath, n: int = 3) -> "Summary":
        """List a document's most telling sentences, in their order. Each has its `location`."""
        from lsi.toolkit.summaries import summary

        with self.collection() as collection:
            return summary(collection, str(id), n)

    def coherence(self, id: FilePath | None = None, *, text: str | None = None) -> float:
        """Return the mean cosine of adjacent sentences, in a document or in a text."""
        from lsi.toolkit.summaries import coherence

        with self.collection() as collection:
            return coherence(collection, None if id is None else str(id), text)

    def plot_spectrum(self, output: FilePath, *, force: bool = False) -> None:
        """Draw the singular values to a PNG, SVG or PDF file."""
        from lsi.explore.plots import plot_spectrum

        plot_spectrum(self.info(), output, force)

    def plot_map(
        self,
        output: FilePath,
        *,
        terms: bool = False,
        dims: int = 2,
        color: str | None = None,
        count: int | None = None,
        query: str | None = None,
        compare_qr: bool = False,
        force: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> None:
        """Draw the documents or terms, coloured by cluster or by the field `color`."""
        from lsi.explore import maps, plots

        with self._selection(filters) as selection:
            layout = maps.lay_out(selection, terms, color, count, query)
            plots.plot_map(layout, output, dims, compare_qr, query or "", force)

    def map_points(
        self,
        most: int = 5000,
        *,
        ids: Texts = None,
        group: int | None = None,
        **filters: Unpack[FilterOptions],
    ) -> dict[str, Any]:
        """Return points of the map that the page draws: a sample, some `ids`, or a `group`."""
        from lsi.explore.embedding import map_points

        with self._selection(filters) as selection:
            finish = map_points(selection, most, None if ids is None else several(ids), group)
        return finish()

    def export(
        self,
        output: FilePath,
        *,
        format: str = "npy",
        force: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[Path]:
        """Write U, Σ, V, A and the documents' vectors to a folder, and list the files."""
        from lsi.explore.export import export

        with self._selection(filters) as selection:
            return export(selection, output, format, force)

    def get(self, id: FilePath, *, pages: "Span" = None, passages: "Span" = None) -> "Excerpt":
        """Return a document's stored text, or that of a range such as "3-5"."""
        from lsi.hits.excerpts import excerpt

        with self._reader.snapshot() as snapshot:
            return excerpt(snapshot, os.fspath(id), pages, passages)

    @property
    def encoder(self) -> str | None:
        """The name of the sentence encoder that a search uses unless it names one."""
        from lsi.hits.search import encoder_for

        with self.collection() as collection:
            return encoder_for(collection, Options()).name

    def info(self) -> "Info":
        from lsi.store.summary import summarise

        with self._reader.snapshot() as snapshot:
            return summarise(snapshot)

    def facets(self) -> dict[str, dict[str, int]]:
        """For each field that has few values, count the documents that have each."""
        from lsi.hits.facets import of_few_values

        with self.collection() as collection:
            return of_few_values(collection)

    def check(self) -> list[str]:
        """Verify the file, and list what is wrong with it."""
        from lsi.store.integrity import problems

        self.close()  # what is cached might hide damage
        with self._reader.snapshot() as snapshot:
            return problems(snapshot)

    @contextmanager
    def collection(self) -> Iterator[Collection]:
        """Hold one state of the index steady: calls inside the block all see it."""
        with self._reader.snapshot() as snapshot:
            if self._latest is None or self._latest.snapshot is not snapshot:
                self._latest = Collection(snapshot, self._encoders)
            yield self._latest

    def close(self) -> None:
        self._reader.close()
        self._latest = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._reader.snapshot() as snapshot:
            return int(snapshot.documents.alive.all().sum())

    def __contains__(self, id: str) -> bool:
        with self._reader.snapshot() as snapshot:
            return snapshot.find(id) is not None

    def __repr__(self) -> str:
        return f"Index({self.path!r})"

    def _update(self, request: "Request", progress: "Progress | None") -> "Changes":
        from lsi.build.encoding import Encoding
        from lsi.progress import Progress
        from lsi.sync.update import update

        self._reader.disconnect()  # Windows cannot replace an open file
        # The name as given reads best in messages, but the working folder may have changed since.
        is_same = real_path(self._given) == self.path
        path, progress = self._given if is_same else locate(self.path), progress or Progress()
        encoding = Encoding(self.path, request.encoder, self._encoders, progress)
        changes = update(path, request, progress)
        if request.remove or (request.remove_sources and not request.paths):
            return changes
        return encoding.run(changes, request.jobs, request.cluster)

    @contextmanager
    def _selection(self, filters: FilterOptions) -> Iterator["Selection"]:
        from lsi.explore.selection import Selection

        with self.collection() as collection:
            yield Selection.of(collection, Filters.of(**filters))

    def _suggest(self, unknown: list[str]) -> dict[str, str]:
        from lsi.query.spelling import close_spellings

        with self.collection() as collection:
            return close_spellings(collection, unknown)
