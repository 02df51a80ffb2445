"""A picture -> its text, by PaddleOCR's models in RapidOCR. Only this module needs the extra."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from lsi.linalg.arrays import Array
from lsi.linalg.onnx import import_onnxruntime

# Lines that the model is less sure of are mostly texture.
LEAST_CONFIDENCE = 0.8
# The fewest characters per line height of width: Chinese has about 1, and English 2. A sparser line
# is in a script that the model does not know, of which it reads only the punctuation.
LEAST_DENSITY = 0.4
# To find which way up a page is, this many strips are read, each cut to this many times its height.
TRIAL_STRIPS, TRIAL_LENGTH = 4, 12
# If they read with this confidence, they are not tried upside down.
SURE = 0.97
# In heights of a line: the widest gap inside a line, and between the lines of a paragraph.
WORD_GAP, LINE_GAP = 0.2, 0.6


@dataclass
class _Line:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


def recognise(picture: Image.Image, threads: int) -> str:
    """Read an RGB picture whichever way up it is, with an empty line after each paragraph."""
    engine = _engine(threads)
    from rapidocr.main import RapidOCRError

    try:
        strips, found = engine.detect_and_crop(np.array(picture)[:, :, ::-1].copy(), {})
    except RapidOCRError:  # There is no text.
        return ""
    corners = np.asarray(found.boxes, float)
    # The engine turns a tall strip to the left. If most are tall, so must the page be turned.
    width, height = np.ptp(corners, axis=1).sum(axis=0)
    if height > width:
        corners = corners[:, :, ::-1] * (1, -1)
    if _is_upside_down(engine, strips):
        strips, corners = _turned(strips), -corners
    read = engine.recognize_txt(strips)
    boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)]).tolist()
    pieces = [
        _Line(text.strip(), *box)
        for text, confidence, box, strip in zip(read.txts, read.scores, boxes, strips, strict=True)
        if confidence >= LEAST_CONFIDENCE
        and len(text.replace(" ", "")) >= LEAST_DENSITY * strip.shape[1] / len(strip)
    ]
    return "\n\n".join(_paragraphs(_lines(pieces)))


@lru_cache(1)
def _engine(threads: int) -> Any:
    import_onnxruntime()
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            # By default a thin picture is padded and enlarged without bound.
            "Global.use_vertical_padding": False,
            "Det.limit_side_len": 32,
            "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
        }
    )


def _is_upside_down(engine: Any, strips: list[Array]) -> bool:
    """Read a few strips both ways up. The engine's own classifier turns over good lines."""
    longest = sorted(strips, key=lambda strip: strip.shape[1])[-TRIAL_STRIPS:]
    trial = [strip[:, : TRIAL_LENGTH * len(strip)] for strip in longest]
    upright = np.mean(engine.recognize_txt(trial).scores)
    return bool(upright < SURE and np.mean(engine.recognize_txt(_turned(trial)).scores) > upright)


def _turned(strips: list[Array]) -> list[Array]:
    return [strip[::-1, ::-1].copy() for strip in strips]


def _lines(pieces: list[_Line]) -> list[_Line]:
    """Join the pieces that stand side by side, but not across a gap between columns."""
    lines: list[_Line] = []
    for piece in sorted(pieces, key=lambda piece: piece.left):
        middle = (piece.top + piece.bottom) / 2
        for line in lines:
            gap = (piece.left - line.right) / max(line.height, 1)
            if line.top < middle < line.bottom and -1 < gap < WORD_GAP:
                line.text, line.right = f"{line.text} {piece.text}", piece.right
                break
        else:
            lines.append(piece)
    return lines


def _paragraphs(lines: list[_Line]) -> Iterator[str]:
    """Stack each line on the one just above it, so that columns are not read across."""
    stacks: list[list[_Line]] = []
    for line in sorted(lines, key=lambda line: line.top):
        for stack in reversed(stacks):
            above = stack[-1]
            overlaps = line.left < above.right and above.left < line.right
            if overlaps and line.top - above.bottom < LINE_GAP * line.height:
                stack.append(line)
                break
        else:
            stacks.append([line])
    return ("\n".join(line.text for line in stack) for stack in stacks)
