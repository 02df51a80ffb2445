"""`lsi compress`: a picture at a low rank."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lsi.cli.help import Command
from lsi.cli.options import PCA_PANEL, Force, Json
from lsi.cli.output import note, print_json, print_table
from lsi.errors import UsageError

if TYPE_CHECKING:
    from lsi.pca import Compressed

app = typer.Typer()


@app.command(cls=Command, rich_help_panel=PCA_PANEL)
def compress(
    image: Annotated[Path, Argument(metavar="IMAGE", help="A picture, or saved factors.")],
    rank: Annotated[
        list[str] | None,
        Option(metavar="K", help="The rank. Several, as in 10,50,100, make a comparison sheet."),
    ] = None,
    energy: Annotated[
        float | None, Option(metavar="SHARE", help="The share of the energy to keep, such as 0.99.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The picture to write.")
    ] = None,
    save_factors: Annotated[
        Path | None, Option(metavar="FILE", help="Save the factors. Give them as IMAGE to restore.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Approximate each colour channel of a picture at a low rank."""
    from lsi import pca
    from lsi.pca.files import check_outputs

    ranks = _ranks(rank or [])
    highest = max(ranks, default=None)
    check_outputs([output, save_factors], [image], force)
    original = None if pca.Compressed.is_in(image) else pca.Picture.read(image)
    factors = pca.compress(original, highest, energy) if original else pca.Compressed.load(image)
    if not original and (ranks or energy is not None):
        factors = factors.truncate(highest, energy)
    if highest and highest > factors.rank:
        note(f"{image} has no rank above {factors.rank}.")
    versions = [*(factors.truncate(lower) for lower in ranks if lower < factors.rank), factors]

    if output and len(ranks) > 1:
        from lsi.pca.sheets import plot_ranks

        plot_ranks(versions, output, original, force)
    elif output:
        factors.restore().write(output, force)
    if save_factors:
        factors.save(save_factors, force)

    if json:
        print_json({**_figures(factors), "ranks": list(map(_figures, versions))})
    else:
        cells = "{rank} {stored:,} {original:,} {ratio:.1%} {energy:.3%} {error:.2%} {rmse:.2f}"
        print_table(
            ["rank", "numbers stored", "original", "ratio", "energy", "error", "rmse"],
            [cells.format_map(_figures(version)).split() for version in versions],
        )
    for path in filter(None, [output, save_factors]):
        note(f"Wrote {path}.")
    if not output and not save_factors:
        note("Nothing was written. Name a picture with -o FILE.")


def _ranks(given: list[str]) -> list[int]:
    try:
        return sorted({int(rank) for text in given for rank in text.split(",")})
    except ValueError:
        raise UsageError("--rank takes whole numbers, such as 50 or 10,50,100.") from None


def _figures(version: "Compressed") -> dict[str, Any]:
    return {
        "rank": version.rank,
        "stored": version.numbers_stored,
        "original": version.numbers_original,
        "ratio": version.numbers_stored / version.numbers_original,
        "energy": 1 - version.relative_error**2,
        "error": version.relative_error,
        "rmse": version.rmse,
    }
