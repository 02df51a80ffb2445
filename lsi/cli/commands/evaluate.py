"""`lsi eval`: how well the rankers answer judged queries."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import lsi
from lsi.cli.help import Command
from lsi.cli.options import (
    Dims,
    Encoder,
    Force,
    Gap,
    Json,
    Language,
    Normalize,
    Weighting,
    parse_dims,
)
from lsi.cli.output import note, print_json, print_table
from lsi.cli.progress import progress_on_stderr

app = typer.Typer()


@app.command("eval", cls=Command)
def evaluate(
    folder: Annotated[
        Path,
        Argument(
            metavar="FOLDER",
            help="Files and queries with their answers, or the layout of BEIR or TREC.",
        ),
    ],
    mode: Annotated[
        str | None, Option(metavar="hybrid|latent|lexical", help="One ranker. Default: all.")
    ] = None,
    scaling: Annotated[float, Option(metavar="P", help="For the latent ranker.")] = 1.0,
    sweep: Annotated[bool, Option("--sweep", help="Also score fewer dimensions.")] = False,
    run: Annotated[Path | None, Option(metavar="FILE", help="Write a TREC run.")] = None,
    index: Annotated[
        Path | None, Option(metavar="FILE", help="Score this index instead of building one.")
    ] = None,
    weighting: Weighting = None,
    dims: Dims = None,
    gap: Gap = None,
    language: Language = None,
    normalize: Normalize = None,
    encoder: Encoder = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Score the rankers on queries with known answers.

    \b
    Examples:
      lsi eval corpora
      lsi eval scifact --mode latent --sweep --dims 800
    """
    with progress_on_stderr() as progress:
        result = lsi.evaluate(
            folder, index=index, mode=mode, scaling=scaling, sweep=sweep, run=run, force=force,
            weighting=weighting, dims=parse_dims(dims), gap=gap, language=language,
            normalize=normalize, encoder=encoder, progress=progress,
        )  # fmt: skip
    if run:
        note(f"Wrote {run}.")
    if json:
        print_json(result.to_dict())
        return
    names = list(next(iter(result.modes.values())))
    rows = [
        [f"{mode} {kind}".strip(), *(f"{value:.3f}" for value in found.values())]
        for kind, modes in (result.kinds or {"": result.modes}).items()
        for mode, found in modes.items()
    ]
    print_table([f"{result.queries:,} judged", *names], rows)
    if result.sweep:
        print("\nnDCG@10 by dimensions")
        rows = [
            [str(dims), *(f"{found['ndcg@10']:.3f}" for found in modes.values())]
            for dims, modes in result.sweep.items()
        ]
        print_table(["dims", *result.modes], rows)
