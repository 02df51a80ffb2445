"""Run judged queries through the rankers."""

import os
import shutil
import tarfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Unpack

from lsi.build.encoding import Encoding
from lsi.errors import SourceError, UsageError
from lsi.evaluation.judgments import Judged, read_folder
from lsi.evaluation.measures import DEPTH, measure
from lsi.evaluation.truncation import truncated
from lsi.hits.search import encoder_for, rank, read
from lsi.options import Options
from lsi.outputs import new_file
from lsi.progress import Progress
from lsi.rank import RANKERS
from lsi.store.collection import Collection
from lsi.store.reader import Reader
from lsi.sync.requests import BuildOptions, Request
from lsi.sync.update import update
from lsi.vectors.encoder.choice import Encoders

Run = dict[str, dict[str, float]]
ByMode = dict[str, dict[str, float]]

_SWEEP = 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048


class Evaluation(NamedTuple):
    """The mean of each measure for each mode, also by number of dimensions and by kind of query."""

    queries: int
    modes: ByMode
    sweep: dict[int, ByMode]
    kinds: dict[str, ByMode]

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` shows. The first mode's measures also stand at the top."""
        mode, first = next(iter(self.modes.items()))
        sweep = [{"dims": dims, **by[mode], "modes": by} for dims, by in self.sweep.items()]
        by_part = {"modes": self.modes, "sweep": sweep, "kinds": self.kinds}
        return {"queries": self.queries, "mode": mode, **first, **by_part}


def evaluate(
    folder: str | os.PathLike[str],
    *,
    index: str | os.PathLike[str] | None = None,
    mode: str | None = None,
    scaling: float = 1.0,
    sweep: bool = False,
    run: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[BuildOptions],
) -> Evaluation:
    """Score one mode or all, on `index` or on a temporary index built with `options`."""
    judged, progress = read_folder(Path(folder)), options.get("progress") or Progress()
    encoders, encoder = Encoders(), options.get("encoder")
    encoders.make_default(encoder)
    rankers = [Options(DEPTH, mode, scaling, encoder=encoder)] if mode else _every_mode(scaling)
    with ExitStack() as stack:
        run_file = stack.enter_context(new_file(run, force)) if run else None
        if index and Request.of([], None, options).settings:
            raise UsageError("An index is judged as it was built. Drop --index to build another.")
        if not index:
            if not judged.corpus:
                raise SourceError(f"{folder} has no corpus.jsonl. Add one, or give --index.")
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            index, root, corpus = scratch / "lsi.db", Path(folder), judged.corpus
            if corpus[0].match("files.tar*"):
                root, corpus = scratch, [_unpacked(corpus[0], scratch / "files")]
            request = replace(Request.of(corpus, None, options), root=str(root))
            changes = update(index, request, progress)
            Encoding(str(index), encoder, encoders, progress).run(changes, request.jobs)
        snapshot = stack.enter_context(stack.enter_context(closing(Reader(Path(index)))).snapshot())
        judged = judged.matched_to(ids := snapshot.documents.ids.all())
        if judged.documents.isdisjoint(ids):
            raise SourceError("No judged document is in the index. Check that the ids agree.")

        most = len(snapshot.space.singular_values)
        ranks = [*(dims for dims in _SWEEP if sweep and dims < most), most]
        progress.phase("Searching", len(ranks) * len(rankers))
        results: dict[int, ByMode] = {}
        kinds: dict[str, ByMode] = {kind: {} for kind in judged.kinds}
        for dims in ranks:
            cut = truncated(snapshot, dims) if dims < most else snapshot
            collection = Collection(cut, encoders)
            for ranker in rankers:
                for note in encoder_for(collection, ranker).notes if dims == most else ():
                    progress.note(note)
                answers = answer(collection, judged, ranker)
                results.setdefault(dims, {})[ranker.mode] = mean_measures(answers, judged)
                for kind, queries in judged.kinds.items():
                    kinds[kind][ranker.mode] = mean_measures(answers, judged.only(queries))
                if run_file and dims == most and ranker is rankers[0]:
                    run_file.write_text(_trec(answers, ranker.mode), "utf-8")
                progress.advance()
    return Evaluation(len(judged.queries), results[most], results if sweep else {}, kinds)


def _every_mode(scaling: float) -> list[Options]:
    return [Options(DEPTH, m, scaling if r.takes_scaling else 1) for m, r in RANKERS.items()]


def _unpacked(archive: Path, folder: Path) -> Path:
    if not hasattr(tarfile, "data_filter"):  # before Python 3.11.4
        raise SourceError(f"This Python cannot unpack {archive} safely. Unpack it to files/.")
    try:
        shutil.unpack_archive(archive, folder, filter="data")
    except (OSError, tarfile.TarError) as error:
        raise SourceError(f"Cannot unpack {archive}: {error}. Unpack it to files/.") from error
    return folder


def answer(collection: Collection, judged: Judged, options: Options) -> Run:
    snapshot, ids = collection.snapshot, collection.snapshot.documents.ids.all()
    queries = [read(collection, text, options) for text in judged.queries.values()]
    run, rankings = {}, rank(collection, queries, options)
    for id, (passages, scores) in zip(judged.queries, rankings, strict=True):
        found = map(ids.__getitem__, snapshot.documents.of_passages(passages).tolist())
        run[id] = dict(zip(found, scores.tolist(), strict=True))
    return run


def mean_measures(run: Run, judged: Judged) -> dict[str, float]:
    each = [measure(run[id], judged.grades[id]) for id in judged.queries]
    return {name: fmean(measures[name] for measures in each) for name in each[0]}


def _trec(run: Run, mode: str) -> str:
    """The format has no quoting, so a space in an id becomes an underscore."""
    return "".join(
        f"{'_'.join(query.split())} Q0 {'_'.join(id.split())} {place} {score:.9g} lsi-{mode}\n"
        for query, scores in run.items()
        for place, (id, score) in enumerate(scores.items(), 1)
    )
