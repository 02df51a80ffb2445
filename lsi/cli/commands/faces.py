"""`lsi faces`: train on photographs, name the people in others, and look at the eigenfaces."""

from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer
from typer import Argument, Option

from lsi.cli.help import Command, Group
from lsi.cli.options import PCA_PANEL, Force, Json, paths_argument
from lsi.cli.output import counted, note, print_json, print_table
from lsi.errors import SourceError

if TYPE_CHECKING:
    from lsi.pca import Gallery

Model = Annotated[Path, Option(metavar="FILE", help="The face model.")]

faces = typer.Typer(
    help="Recognise cropped faces by their eigenfaces.", no_args_is_help=True, cls=Group
)
app = typer.Typer()
app.add_typer(faces, name="faces", rich_help_panel=PCA_PANEL)


@faces.command(cls=Command)
def train(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Holds a subfolder for each person.")],
    model: Model,
    components: Annotated[
        str | None,
        Option(metavar="N|SHARE", help="Eigenfaces to keep. Default: 0.9 of the energy."),
    ] = None,
    json: Json = False,
) -> None:
    """Learn people's faces. An earlier face model of the same name is replaced."""
    from lsi.pca import Eigenfaces
    from lsi.pca.components import SHARE

    gallery = _gallery(folder)
    trained = Eigenfaces.train(gallery, components or SHARE)
    trained.save(model, force=True)
    kept, energy = trained.space.components, trained.space.cumulative[-1]
    if json:
        print_json(
            {
                "people": trained.people,
                "photographs": len(gallery.people),
                "components": kept,
                "energy": energy,
                "max_distance": trained.max_distance,
                "max_face_distance": trained.max_face_distance,
                "skipped": gallery.skipped,
            }
        )
    else:
        print(f"{len(trained.people):,} people in {len(gallery.people):,} photographs.")
        print(f"{counted(kept, 'eigenface')}: {energy:.1%} of the energy.")
        print(
            f"Calibrated: --max-distance {trained.max_distance['l1']['nearest']:.0f} "
            f"--max-face-distance {trained.max_face_distance:.2f}"
        )
    note(f"Wrote {model}.")


@faces.command(cls=Command)
def identify(
    images: Annotated[list[str], paths_argument("IMAGE", "Cropped photographs.")],
    model: Model,
    metric: Annotated[Literal["l1", "l2"], Option(help="The distance between faces.")] = "l1",
    match: Annotated[
        Literal["nearest", "mean"], Option(help="Use a person's nearest photograph, or their mean.")
    ] = "nearest",
    reject: Annotated[bool, Option(help="--no-reject always names the nearest person.")] = True,
    max_distance: Annotated[
        float | None, Option(min=0, metavar="X", help="Beyond this distance, say unknown.")
    ] = None,
    max_face_distance: Annotated[
        float | None, Option(min=0, metavar="X", help="Beyond this, say not-a-face.")
    ] = None,
    json: Json = False,
) -> None:
    """Name the person in each photograph. Not for authentication."""
    from lsi.pca import Eigenfaces

    trained = Eigenfaces.load(model)
    limits = {"max_distance": max_distance, "max_face_distance": max_face_distance}
    results: list[dict[str, Any]] = []
    for path in images:
        try:
            found = trained.identify(path, metric=metric, match=match, reject=reject, **limits)
            results.append({"path": path, **asdict(found)})
        except SourceError as error:
            note(str(error))
    if json:
        print_json({"results": results})
    elif results:
        cells = "{path}", "{verdict}", "{person}", "{distance:.0f}", "{face_distance:.2f}"
        shown = ({**result, "person": result["person"] or "-"} for result in results)
        print_table(
            ["image", "verdict", "person", "distance", "face distance"],
            [[cell.format_map(result) for cell in cells] for result in shown],
        )
    if len(results) < len(images):
        raise typer.Exit(1)


@faces.command(cls=Command)
def plot(
    model: Model,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="PNG, SVG or PDF.")],
    test: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Measure accuracy on these, not by leaving one out."),
    ] = None,
    force: Force = False,
) -> None:
    """Draw the mean face, the eigenfaces, and accuracy against components."""
    from lsi.pca import Eigenfaces
    from lsi.pca.facespace import Match, Metric
    from lsi.pca.files import check_outputs
    from lsi.pca.sheets import plot_faces

    check_outputs([output], [model], force)
    trained = Eigenfaces.load(model)
    gallery = _gallery(test) if test else None
    curves = {}
    try:
        for match, metric in product(get_args(Match), get_args(Metric)):
            curves[f"{match}, {metric}"] = trained.accuracy(gallery, metric=metric, match=match)
    except SourceError as error:
        if test:
            raise
        note(str(error))
    plot_faces(trained, output, curves, force)
    note(f"Wrote {output}.")


def _gallery(folder: Path) -> "Gallery":
    from lsi.pca import Gallery

    gallery = Gallery.read(folder)
    for reason in gallery.skipped:
        note(f"Skipped: {reason}")
    return gallery
