"""Rows of totals and means, which would be outliers that decide the first component."""

import re
from itertools import chain

import numpy as np

from lsi.linalg.arrays import Array

# What spreadsheets call a row of sums or means, in the commonest European languages.
_SUMMARY = re.compile(
    r"\b(?:(?:sub|sous-)?tota(?:l|ls|le|les|al|ux)|sum|summe|somme|som|suma|soma|gesamt\w*|итого"
    r"|всего|razem|mean|average|avg|mittelwert|durchschnitt|moyenne|media|média|promedio)\b",
    re.IGNORECASE,
)
_LONGEST_NAME = 40
# A printed sum of rounded figures is off by up to this share.
_ROUNDING = 0.005


def summary_rows(
    numbers: Array, labels: dict[str, list[str]], words: list[tuple[int, str]]
) -> Array:
    """Mark the rows that sum others up. `words` are the texts in numeric columns, by row.

    Such a row has a label like Total, and its figures are sums or means of the other rows, or of
    those next to it. A row with blank labels must hold the sum in every column.
    """
    texts = chain(words, *map(enumerate, labels.values()))
    rows = [row for row, cell in texts if len(cell) < _LONGEST_NAME and _SUMMARY.search(cell)]
    is_named = np.isin(np.arange(len(numbers)), rows)
    values, marks = np.nan_to_num(numbers, posinf=0, neginf=0), np.zeros(len(numbers), bool)
    named = np.flatnonzero(is_named).tolist()
    total, count = values.sum(axis=0, where=~is_named[:, None]), len(numbers) - len(named)
    for before, row, after in zip([-1, *named], named, [*named[1:], len(numbers)], strict=False):
        groups = values[before + 1 : row], values[row + 1 : after]
        for sums, size in (total, count), *((group.sum(axis=0), len(group)) for group in groups):
            if size > 1:
                is_sum = np.isclose(numbers[row], sums, _ROUNDING, 0)
                is_mean = np.isclose(numbers[row], sums / size, _ROUNDING, 0)
                marks[row] |= is_sum.all() or (is_sum & (sums != 0)).any() or is_mean.mean() > 0.5
    if not named and len(numbers) > 3 and len(total) > 1 and total.all():
        for row in np.flatnonzero(np.isclose(values[:, 0], total[0] / 2, 1e-6, 0)).tolist():
            is_blank = bool(labels) and not any(column[row] for column in labels.values())
            marks[row] = is_blank and np.allclose(values[row], total / 2, 1e-6, 0)
    return marks
