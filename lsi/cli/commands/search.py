"""`lsi search`, `lsi similar` and `lsi terms`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import lsi
from lsi.cli.help import Command
from lsi.cli.hits import marked, note_ignored, print_hits
from lsi.cli.options import (
    Count,
    Encoder,
    IndexFile,
    Json,
    PathGlob,
    Where,
    in_panel,
    paths_argument,
)
from lsi.cli.output import choose_format, counted, note, print_json, print_table
from lsi.cli.parser import WordsCommand
from lsi.errors import UsageError
from lsi.options import SearchOptions
from lsi.outputs import as_json, one_line

if TYPE_CHECKING:
    from lsi.explore.senses import Sense

app = typer.Typer()

# With fewer hits than this, and unknown words, a search suggests the encoder.
_FEW_HITS = 5

_format = partial(in_panel, "Output for pipes")
Mode = Annotated[str, Option(metavar="hybrid|latent|lexical", help="The ranker.")]
Scaling = Annotated[float, Option(metavar="P", help="Compare vectors scaled by Σ to the power P.")]
MinScore = Annotated[float | None, Option(metavar="X", help="Leave out hits that score less.")]
Phrase = Annotated[list[str] | None, Option(metavar="TEXT", help="These words must occur.")]
Without = Annotated[list[str] | None, Option(metavar="WORD", help="This word must not occur.")]
Exclude = Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out files that match.")]
Passages = Annotated[bool, Option("--passages", help="List passages, not documents.")]
Distinct = Annotated[bool, Option("--distinct", help="List only the first of several copies.")]
Explain = Annotated[bool, Option("--explain", help="Show the words behind each score.")]
Ids = Annotated[bool, _format("Print only ids.", name="--ids")]
Paths = Annotated[bool, _format("Print only the paths of files.", name="--paths")]
Grep = Annotated[bool, _format("Print FILE:LINE:SNIPPET, for editors and fzf.", name="--grep")]
Csv = Annotated[bool, _format("Print CSV.", name="--csv")]


# Unless it stands alone, `-h` may be a word of a pasted command.
@app.command(cls=WordsCommand, context_settings={"help_option_names": ["--help"]})
def search(
    query: Annotated[
        list[str] | None, Argument(metavar="QUERY", help="Words and operators.")
    ] = None,
    n: Count = 10,
    mode: Mode = "hybrid",
    scaling: Scaling = 1.0,
    min_score: MinScore = None,
    where: Where = None,
    path: PathGlob = None,
    exclude: Exclude = None,
    phrase: Phrase = None,
    without: Without = None,
    passages: Passages = False,
    distinct: Distinct = False,
    explain: Explain = False,
    encoder: Encoder = None,
    no_correct: Annotated[bool, Option("--no-correct", help="Leave unknown words alone.")] = False,
    prefix: Annotated[bool, Option("--prefix", help="The last word is unfinished.")] = False,
    operators: Annotated[
        bool | None, Option(help="Read operators. The default, except with --queries.")
    ] = None,
    sort: Annotated[str | None, Option(metavar="FIELD[:desc]", help="Order by a field.")] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="Run many queries: lines of text, or JSON Lines.")
    ] = None,
    ids: Ids = False,
    paths: Paths = False,
    grep: Grep = False,
    csv: Csv = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Find documents by meaning and by words. With filters and no query, list them.

    \b
    Examples:
      lsi search engine overheating
      lsi search '"heat shield"' turbo* -diesel petrol OR gasoline
      lsi search refund status:open "created:>=2026-01"
      lsi search --where modified=7d --sort modified:desc
    """
    format = choose_format(json=json, csv=csv, ids=ids, paths=paths, grep=grep)
    if query and queries:
        raise UsageError("Give either a query, or a file of them with --queries.")
    if not (query or queries or where or path or exclude or phrase or without or sort):
        raise UsageError("Give a query, a file of them with --queries, or a filter.")
    operators = bool(query) if operators is None else operators
    texts: dict[Any, str] = {None: " ".join(query or phrase or ())}
    if queries:
        from lsi.evaluation.judgments import read_queries

        texts = read_queries(queries)
    with lsi.Index.open(index) as opened:
        answers = opened.search_many(
            texts.values(), n, mode=mode, scaling=scaling, min_score=min_score, passages=passages,
            explain=explain, where=where, path=path, exclude=exclude, phrase=phrase,
            without=without, distinct=distinct, encoder=encoder, correct=not no_correct,
            prefix=prefix, operators=operators, sort=sort,
        )  # fmt: skip
        print_hits(dict(zip(texts, answers, strict=True)), format, passages)
    if format == "text" and not queries and encoder is None and mode == "hybrid":
        [hits] = answers
        if hits.ignored and len(hits) < min(n, _FEW_HITS) and not (hits.encoder or hits.notes):
            note("To find what is said in other words, add --encoder minilm.")


@app.command(cls=Command)
def similar(
    examples: Annotated[
        list[str] | None, paths_argument("ID", "Ids, or paths of indexed files.")
    ] = None,
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="Compare with this text.")
    ] = None,
    file: Annotated[Path | None, Option(metavar="PATH", help="Compare with any file.")] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="ID", help="Steer away from this id.")
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Every document's neighbours, as JSON Lines.")
    ] = False,
    n: Count = 10,
    mode: Mode = "hybrid",
    scaling: Scaling = 1.0,
    min_score: MinScore = None,
    where: Where = None,
    path: PathGlob = None,
    exclude: Exclude = None,
    phrase: Phrase = None,
    without: Without = None,
    passages: Passages = False,
    distinct: Distinct = False,
    explain: Explain = False,
    encoder: Encoder = None,
    ids: Ids = False,
    paths: Paths = False,
    csv: Csv = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """List the documents most like some examples.

    \b
    Examples:
      lsi similar notes/radiator.md
      lsi similar --file draft.docx
      lsi similar --all -n 5 > related.jsonl
    """
    format = choose_format(json=json, csv=csv, ids=ids, paths=paths)
    if every == bool(examples or text is not None or file) or (every and unlike):
        raise UsageError("Give either examples (ids, --text or --file), or --all.")
    if every and format not in ("text", "json"):
        raise UsageError(f"--all prints JSON Lines. Leave out --{format}.")
    options = SearchOptions(
        mode=mode, scaling=scaling, min_score=min_score, passages=passages, explain=explain,
        where=where, path=path, exclude=exclude, phrase=phrase, without=without, distinct=distinct,
        encoder=encoder,
    )  # fmt: skip
    with lsi.Index.open(index) as opened:
        if every:
            for related in opened.similar_all(n, **options):
                print_json(related.to_dict())
        else:
            hits = opened.similar(examples, n, text=text, file=file, unlike=unlike, **options)
            print_hits({None: hits}, format, passages)


@app.command(cls=Command)
def terms(
    words: Annotated[list[str], Argument(metavar="WORD")],
    n: Count = 10,
    scaling: Annotated[
        float | None, Option(metavar="P", help="Score by rows of UΣ^P alone. Default P: 0.5.")
    ] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="WORD", help="Subtract this word, as in an analogy.")
    ] = None,
    senses: Annotated[bool, Option("--senses", help="Separate the word's meanings.")] = False,
    where: Where = None,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """List the words that the collection uses most like these.

    \b
    Examples:
      lsi terms engine
      lsi terms bank --senses
      lsi terms bank --unlike money
    """
    if unlike and senses:
        raise UsageError("--unlike steers away from one sense, and --senses lists all. Choose one.")
    if where and not senses:
        raise UsageError("--where applies to the passages of --senses. Add that, or leave it out.")
    with lsi.Index.open(index) as opened:
        if senses:
            _print_senses(opened.senses(" ".join(words), n, where=where), json)
            return
        found = opened.similar_terms(words, n, unlike=unlike, scaling=scaling)
        if json:
            print_json(found.to_dict())
        elif found:
            rows = [(term, f"{cosine:.3f}", f"{count:,}") for term, cosine, count in found]
            print_table(("term", "cosine", "documents"), rows)
        else:
            note("No similar terms.")
        note_ignored(found)


def _print_senses(senses: list["Sense"], json: bool) -> None:
    if json:
        print_json({"senses": as_json(senses)})
        return
    for number, (share, passages, words, example) in enumerate(senses, 1):
        neighbours = typer.style(one_line(", ".join(words)), bold=True)
        typer.echo(f"{number}. {neighbours}  ({counted(passages, 'passage')}, {share:.0%})")
        typer.secho(f"   {one_line(example.location or example.id)}", fg="cyan")
        typer.echo(f"   {marked(example)}")
