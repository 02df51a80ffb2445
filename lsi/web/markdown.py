"""Markdown as a tree for the page. HTML in it stays text, and no picture is loaded."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lsi.readers.registry import FORMATS, suffix_of
from lsi.web.blocks import Matcher, Node, marked, node

# Deeper nesting is flattened, since JSON has its limits.
_DEEPEST = 60
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
_PARSER.enable(["table", "strikethrough"])
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_WIKILINK = re.compile(r"!?\[\[([^][|#]*)([^][|]*)(?:\|([^][]*))?\]\]")
# What note-taking programs put at the start of a list item, or of a quotation that is a callout.
_TASK, _CALLOUT = re.compile(r"\[([ xX])\] "), re.compile(r"\[!(\w+)\][+-]? ?(.*)")


def is_markdown(name: str) -> bool:
    return FORMATS.get(suffix_of(name)) in (FORMATS["md"], FORMATS["ipynb"])


class Renderer:
    """Renders `source`, which starts at offset `at`. `resolve` finds the id that a link means."""

    def __init__(
        self, source: str, at: int, matcher: Matcher, resolve: Callable[[str], str | None]
    ) -> None:
        self._source, self._at, self._matcher, self._resolve = source, at, matcher, resolve
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        # The parser gives only a block's lines. Its pieces of text are found in turn within them.
        self._cursor = self._block_end = 0

    def blocks(self) -> list[Node]:
        # To the parser a lone carriage return ends a line, which would upset the count of lines.
        return self._nodes(_PARSER.parse(self._source.replace("\r", " ")))

    def _nodes(self, tokens: Sequence[Token]) -> list[Node]:
        stack: list[list[Node]] = [[]]
        for token in tokens:
            if token.map:
                self._cursor, self._block_end = (self._line_starts[line] for line in token.map)
            if token.hidden:
                continue
            if token.nesting > 0 and len(stack) > _DEEPEST:
                stack.append(stack[-1])
            elif token.nesting > 0:
                opened = node(token.tag, [], **self._attributes(token))
                stack[-1].append(opened)
                stack.append(opened["children"])
            elif token.nesting < 0:
                stack.pop()
            else:
                stack[-1] += self._leaf(token)
        return stack[0]

    def _attributes(self, token: Token) -> dict[str, Any]:
        if token.tag != "a":
            first = {"start": token.attrs["start"]} if "start" in token.attrs else {}
            return {"at": self._at + self._cursor, **first}
        target = str(token.attrs["href"])
        return {"href": target} if _WEB_ADDRESS.match(target) else {"id": self._resolve(target)}

    def _leaf(self, token: Token) -> list[Node]:
        at = self._at + self._cursor
        match token.type:
            case "inline":
                return self._nodes(token.children or [])
            case "fence" | "code_block":
                # In a list or quote, only single lines are still as they stand in the source.
                lines = token.content.rstrip("\n").splitlines(keepends=True)
                return [node("pre", [n for line in lines for n in self._marked(line)], at=at)]
            case "code_inline":
                return [node("code", self._marked(token.content))]
            case "image":
                return [node("small", self._marked(token.content or "picture"))]
            case "softbreak":
                return [" "]
            case "hardbreak" | "hr":
                return [node(token.tag, [])]
        return self._text(token.content)

    def _text(self, text: str) -> list[Node]:
        if callout := _CALLOUT.fullmatch(text):
            return [node("strong", self._text(callout[2] or callout[1].title()), is_title=True)]
        nodes: list[Node] = []
        if task := _TASK.match(text):
            nodes, text = ["☐ " if task[1] == " " else "☑ "], text[task.end() :]
        done = 0
        for link in _WIKILINK.finditer(text):
            nodes += self._marked(text[done : link.start()])
            label = self._marked(link[3] or link[1] or link[2].lstrip("#"))
            nodes.append(node("a", label, id=self._resolve(f"{link[1]}.md"), q=link[1]))
            done = link.end()
        return nodes + self._marked(text[done:])

    def _marked(self, text: str) -> list[Node]:
        # An entity or an escape keeps a piece from being found. Its place is then a near guess.
        found = self._source.find(text, self._cursor, self._block_end)
        start = self._cursor if found < 0 else found
        self._cursor = start if found < 0 else found + len(text)
        return marked(text, self._at + start, self._matcher)
