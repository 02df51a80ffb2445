"""The few lines of a passage that show why it matched."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from lsi.text.words import words

LENGTH = 220
_LEAD = 60
_MOST_MATCHES = 8
_CHUNK = re.compile(r"\S+")

# From a text and the characters to skip, to the start of its snippet.
Chooser = Callable[[str, int], int]


class Snippet(NamedTuple):
    """`marks` are spans of `text`. `anchor` is where the first of them lies in the passage."""

    text: str
    marks: tuple[tuple[int, int], ...]
    anchor: int


def snippet(
    text: str, spellings: Iterable[str], skip: int = 0, choose: Chooser | None = None
) -> Snippet:
    """Cut out the stretch that holds the most of some words, after `skip` characters.

    If none of them is there, it starts where `choose` says.
    """
    every = find_words(text, spellings)
    matches = [match for match in every if match[0] >= skip]
    if len(text) - skip <= LENGTH:
        start = skip
    elif not matches:
        start = choose(text, skip) if choose else skip
    else:
        matches = matches[_richest(matches) :]
        start = _start_before(text, matches[0][0], skip)
    unmatched = start
    start += len(text[start : start + LENGTH]) - len(text[start : start + LENGTH].lstrip())
    stop = start + LENGTH
    if stop < len(text) and (space := text.rfind(" ", stop - _LEAD // 2, stop)) > 0:
        stop = space

    shown, place = "…" if text[skip:start].strip() else "", start
    marks: list[tuple[int, int]] = []
    for first, last, _ in every:
        if marks and first < place < last:  # pairs of letters overlap
            shown += text[place:last]
            marks[-1], place = (marks[-1][0], len(shown)), last
        elif place <= first and last <= stop:
            # The stand-in keeps the space before the word, and the next one the space after it.
            shown = " ".join(f"{shown}{text[place:first]}x".split())[:-1]
            marks.append((len(shown), len(shown) + last - first))
            shown, place = shown + text[first:last], last
    shown = " ".join(f"{shown}{text[place:stop]}".split()) + ("…" if text[stop:].strip() else "")
    return Snippet(shown, tuple(marks), (matches or every or [(unmatched, 0, "")])[0][0])


def find_words(
    text: str, spellings: Iterable[str], most: int = _MOST_MATCHES
) -> list[tuple[int, int, str]]:
    """Return the start, stop and spelling of up to `most` occurrences of each word, in order."""
    lowered = text.replace("İ", "I").lower()  # the one letter that lower() makes longer
    matches = []
    for spelling in spellings:
        found: list[tuple[int, int, str]] = []
        start = lowered.find(spelling)
        while start >= 0 and len(found) < most:
            stop = start + len(spelling)
            stands_alone = not (
                text[start - 1 : start].isalnum() or text[stop : stop + 1].isalnum()
            )
            if stands_alone or spelling in words(text[max(start - 3, 0) : stop + 3]):
                found.append((start, stop, spelling))
            start = lowered.find(spelling, stop)
        if not found and not text.isascii():  # a ligature or a soft hyphen disguises it
            chunks = (chunk for chunk in _CHUNK.finditer(text) if not chunk[0].isascii())
            found = [(*chunk.span(), spelling) for chunk in chunks if spelling in words(chunk[0])]
        matches += found
    return sorted(matches)


def _richest(matches: list[tuple[int, int, str]]) -> int:
    """Return the place of the match after which the most different words follow closely."""
    best = most = 0
    for place, (start, _, _) in enumerate(matches):
        reach = start + LENGTH - _LEAD
        near = len({word for _, stop, word in matches[place : place + 20] if stop <= reach})
        if near > most:
            best, most = place, near
    return best


def _start_before(text: str, place: int, skip: int) -> int:
    """Start at the sentence or line of a match if that is near, and otherwise at a word."""
    earliest = min(place - _LEAD, len(text) - LENGTH)
    if earliest <= skip:
        return skip
    for mark in ". ", "\n", " ":
        if (found := text.find(mark, earliest, place)) >= 0:
            return found + len(mark)
    return earliest
