"""The few lines of a passage that show why it matched."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from lsi.text.words import words

LENGTH = 220
# The characters shown before a match, where its sentence starts too far back.
_LEAD = 60
_MOST_MATCHES = 8
_CHUNK = re.compile(r"\S+")
_UP_TO_A_SENTENCE = re.compile(r".*(?:[.?!]\s|\n\s*\n|[。？！])\s*", re.DOTALL)
_SENTENCE_END = re.compile(r"[.?!]\s|\n\s*\n|[。？！]")

# From a text and the characters to skip, to the start of its snippet.
Chooser = Callable[[str, int], int]
# The start, stop and spelling of a word in a text.
Match = tuple[int, int, str]
# For each spelling to look for, its term's idf and number.
Spellings = Mapping[str, tuple[float, int]]


class Snippet(NamedTuple):
    """`marks` are spans of `text`. `anchor` is where its main match lies in the passage."""

    text: str
    marks: tuple[tuple[int, int], ...]
    anchor: int


def snippet(
    text: str, spellings: Spellings, skip: int = 0, choose: Chooser | None = None
) -> Snippet:
    """Cut out the sentence that holds the rarest of some words, and most of the others.

    The first `skip` characters are left out. If no word is there, `choose` says where to start.
    """
    every = find_words(text, spellings)
    matches = [match for match in every if match[0] >= skip] if skip else every
    if matches:
        main = _main_match(text, matches, spellings)
        start, anchor = _start_before(text, main, skip), main[0]
    else:
        start = choose(text, skip) if choose and len(text) - skip > LENGTH else skip
        anchor = every[0][0] if every else start
    while text[start : start + 1].isspace():
        start += 1
    stop = start + LENGTH
    if stop < len(text) and (space := text.rfind(" ", stop - _LEAD // 2, stop)) > 0:
        stop = space

    before = "…" if start > skip and not text[skip:start].isspace() else ""
    after = "…" if text[stop:].strip() else ""
    spans: list[tuple[int, int]] = []
    for first, last, _ in matches:
        if start <= first and last <= stop:
            if spans and first < spans[-1][1]:  # a word and its part, or two pairs of letters
                spans[-1] = spans[-1][0], max(last, spans[-1][1])
            else:
                spans.append((first, last))
    raw = text[start:stop]
    if "  " not in raw and raw.isprintable():
        shift = len(before) - start
        marks = [(first + shift, last + shift) for first, last in spans]
        return Snippet(before + raw.rstrip() + after, tuple(marks), anchor)
    marks = []
    for first, last in spans:
        end = len(before) + len(" ".join(text[start:last].split()))
        marks.append((end - (last - first), end))
    return Snippet(before + " ".join(raw.split()) + after, tuple(marks), anchor)


def find_words(text: str, spellings: Iterable[str], most: int = _MOST_MATCHES) -> list[Match]:
    """Find up to `most` occurrences of each word, in order."""
    lowered = text.replace("İ", "I").lower()  # the one letter that lower() makes longer
    matches: list[Match] = []
    for spelling in spellings:
        count, start = 0, lowered.find(spelling)
        while start >= 0 and count < most:
            stop = start + len(spelling)
            is_part = text[start - 1 : start].isalnum() or text[stop : stop + 1].isalnum()
            if not is_part or spelling in words(text[max(start - 3, 0) : stop + 3]):
                matches.append((start, stop, spelling))
                count += 1
            start = lowered.find(spelling, stop)
        if not count:
            matches += _disguised(text, lowered, spelling)
    matches.sort()
    return matches


def _disguised(text: str, lowered: str, spelling: str) -> list[Match]:
    """Find a word that is written with a hyphen, a dot, a ligature or a soft hyphen."""
    if spelling in lowered.replace("-", "").replace(".", ""):
        return [(*match.span(), spelling) for match in _with_joints(spelling).finditer(lowered)]
    if text.isascii():
        return []
    chunks = (chunk for chunk in _CHUNK.finditer(text) if not chunk[0].isascii())
    return [(*chunk.span(), spelling) for chunk in chunks if spelling in words(chunk[0])]


@lru_cache(256)
def _with_joints(spelling: str) -> re.Pattern[str]:
    return re.compile(rf"\b{'[-.]?'.join(map(re.escape, spelling))}\b")


def _main_match(text: str, matches: list[Match], spellings: Spellings) -> Match:
    """Of the rarest term's matches, choose the one whose sentence holds most of the query."""
    weights = [spellings[match[2]] for match in matches]
    rarest = max(weights)
    if weights.count(rarest) == 1:
        return matches[weights.index(rarest)]

    # Matches are in one sentence if none ends between them, and they fit in one snippet.
    best, most, first, last = matches[0], (0.0, False), 0, 0
    held: set[tuple[float, int]] = set()
    main: Match | None = None
    for match, weight in zip(matches, weights, strict=True):
        if match[1] - first > LENGTH - _LEAD or _SENTENCE_END.search(text, last, match[0]):
            held, first, main = set(), match[0], None
        held.add(weight)
        last = match[1]
        if main := main or (match if weight == rarest else None):
            starts_line = text[main[0] - 1 : main[0]] in "\n"  # as a definition does
            if (worth := (sum([idf for idf, _ in held]), starts_line)) > most:
                best, most = main, worth
    return best


def _sentence_start(text: str, earliest: int, place: int) -> int:
    found = _UP_TO_A_SENTENCE.match(text, earliest, place)
    return found.end() if found else earliest


def _start_before(text: str, match: Match, skip: int) -> int:
    """Start at the match's sentence if that is near enough, or else at a line or a word."""
    place, stop, _ = match
    if len(text) - skip <= LENGTH:
        return skip
    earliest = max(stop - LENGTH + _LEAD // 2, skip)
    if (start := _sentence_start(text, earliest, place)) > earliest or earliest == skip:
        if len(text) - start >= LENGTH // 2:
            return start
        # The text ends soon, so there is room for the sentences before.
        earlier = _SENTENCE_END.search(text, max(len(text) - LENGTH, skip), start)
        return earlier.end() if earlier else start
    earliest = max(min(place - _LEAD, len(text) - LENGTH), skip)
    for mark in "\n", " ":
        if (found := text.find(mark, earliest, place)) >= 0:
            return found + 1
    return earliest
