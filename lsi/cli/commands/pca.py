"""`lsi pca`: the principal components of a table."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lsi.cli.help import Command
from lsi.cli.options import PCA_PANEL, Force, Json, in_panel
from lsi.cli.output import counted, note, print_json, print_table
from lsi.errors import UsageError

if TYPE_CHECKING:
    from lsi.pca import Analysis, Table

app = typer.Typer()

_output = partial(in_panel, "Files to write", metavar="FILE")
_column = partial(in_panel, None, metavar="COLUMN")


@app.command(cls=Command, rich_help_panel=PCA_PANEL)
def pca(
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or XLSX file.")],
    components: Annotated[
        str | None,
        Option(metavar="N|SHARE|gap|opc", help="How many to keep. Default: 0.9 of the variance."),
    ] = None,
    scale: Annotated[bool, Option("--scale", help="Give every column variance 1.")] = False,
    gap: Annotated[
        float | None, Option(metavar="C", help="For gap: a drop of 10^C in σ. Default: 3.")
    ] = None,
    target: Annotated[str | None, _column("For opc: what neighbours should agree on.")] = None,
    categories: Annotated[
        bool, Option("--categories", help="The target's numbers are codes for categories.")
    ] = False,
    label: Annotated[str | None, _column("Colour the points by this column.")] = None,
    ignore: Annotated[list[str] | None, _column("Treat a numeric column as a label.")] = None,
    sheet: Annotated[str, Option(metavar="NAME", help="The sheet. Default: the first.")] = "",
    decimal_comma: Annotated[
        bool, Option("--decimal-comma", help="Read 1,234 as 1.234, and 1.200 as 1200.")
    ] = False,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Project with this saved model; do not fit.")
    ] = None,
    save_model: Annotated[Path | None, _output("The model, for --model.")] = None,
    scores: Annotated[Path | None, _output("The labels and scores, as CSV.")] = None,
    reconstruction: Annotated[Path | None, _output("The rows rebuilt from the scores.")] = None,
    plot_scree: Annotated[Path | None, _output("The variance of each component.")] = None,
    plot_2d: Annotated[Path | None, _output("The rows on two components.")] = None,
    plot_3d: Annotated[Path | None, _output("The rows on three components.")] = None,
    plot_loadings: Annotated[Path | None, _output("The columns on the components.")] = None,
    plot_opc: Annotated[Path | None, _output("The curve that opc chose from.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Find the principal components of a table."""
    from lsi.pca import PCA, Analysis, Table, analyse
    from lsi.pca.components import GAP, SHARE
    from lsi.pca.files import check_outputs

    if model and (components or scale or target or gap is not None):
        raise UsageError("A saved model is used as it was fitted. Drop --model to fit anew.")
    if (plot_opc or categories) and not target:
        raise UsageError("--plot-opc and --categories need --components opc --target COLUMN.")
    if gap is not None and components != "gap":
        raise UsageError("--gap needs --components gap.")
    drawings = [plot_scree, plot_2d, plot_3d, plot_loadings, plot_opc]
    outputs = [save_model, scores, reconstruction, *drawings]
    check_outputs(outputs, [table, model], force)

    saved = PCA.load(model) if model else None
    data = Table.read(
        table,
        ignore=filter(None, [*(ignore or []), label, target]),
        columns=saved.columns if saved else None,
        sheet=sheet,
        decimal_comma=decimal_comma,
    )
    for remark in data.notes:
        note(remark)
    if saved:
        analysis = Analysis(saved, saved.project(data))
    else:
        values = data.target(target, categories) if target else None
        gap = GAP if gap is None else gap
        analysis = analyse(data, components or SHARE, scale=scale, gap=gap, target=values)
        _note_reading(data, analysis, components or "")
    fitted = analysis.model

    if any(drawings):
        from lsi.pca import plots

        labels = data.label(label) if label else None
        for dimensions, path in (3, plot_3d), (2, plot_2d):
            if path:
                plots.plot_scores(fitted, data, path, labels, label or "", dimensions, force)
        if plot_scree:
            plots.plot_scree(fitted, plot_scree, force)
        if plot_loadings:
            plots.plot_loadings(fitted, plot_loadings, force)
        if plot_opc and analysis.curve:
            plots.plot_opc(analysis.curve, plot_opc, force)
    if save_model:
        fitted.save(save_model, force)
    if scores:
        data.write(scores, _names(fitted.components), analysis.scores, force)
    if reconstruction:
        data.write(reconstruction, fitted.columns, fitted.reconstruct(analysis.scores), force)

    if json:
        print_json(_as_json(analysis, data))
    else:
        _print(analysis)
    for path in filter(None, outputs):
        note(f"Wrote {path}.")
    if saved and not any(outputs):
        note("These figures describe the model. Write the rows' scores with --scores FILE.")


def _names(count: int) -> list[str]:
    return [f"PC{place + 1}" for place in range(count)]


def _note_reading(data: "Table", analysis: "Analysis", components: str) -> None:
    """Say how the table was understood, since a misreading would otherwise pass unseen."""
    kept = analysis.model.components
    labels = f" Labels: {', '.join(data.labels)}." if data.labels else ""
    note(f"{counted(len(data.lines), 'row')}, {counted(len(data.columns), 'column')}.{labels}")
    for name in data.counters():
        note(f"Column {name!r} only counts the rows. If it is an id, leave it out with --ignore.")
    if components.isdecimal() and kept < int(components):
        note(f"The data has only {counted(kept, 'component')}.")
    if components == "gap" and kept == len(analysis.model.spectrum):
        note("No gap comes before the last component, so all are kept. Try a lower --gap.")


def _as_json(analysis: "Analysis", data: "Table") -> dict[str, Any]:
    model, curve = analysis.model, analysis.curve
    arrays = "singular_values", "sdv", "explained", "cumulative", "loadings", "center"
    return {
        "components": model.components,
        **{name: getattr(model, name).tolist() for name in arrays},
        "scale": None if model.scale is None else model.scale.tolist(),
        "columns": model.columns,
        "labels": list(data.labels),
        "rows": len(data.lines),
        "opc": curve and {"measure": curve.measure, "values": curve.values.tolist()},
    }


def _print(analysis: "Analysis") -> None:
    model, curve = analysis.model, analysis.curve
    figures = model.singular_values, model.sdv, model.explained, model.cumulative
    rows = [
        [name, f"{value:.7g}", f"{sdv:.7g}", f"{share:.4f}", f"{total:.4f}"]
        for name, value, sdv, share, total in zip(_names(model.components), *figures, strict=True)
    ]
    print_table(["component", "singular value", "deviation", "explained", "cumulative"], rows)
    if curve:
        rows = [
            [f"{count} (kept)" if count == curve.best else str(count), f"{value:#.4g}"]
            for count, value in enumerate(curve.values, 1)
        ]
        print()
        print_table(["components", curve.measure], rows)
