"""Which language each passage is in, by CLD2."""

import numpy as np
import pycld2

from lsi.linalg.arrays import Array, Ragged
from lsi.text.languages import BY_CODE, NAMES, NONE, stop_words
from lsi.text.numbering import keys_of

UNSURE = 255
_SAMPLE = 24
_BYTES_READ = 400
# Prose is 30 to 50% stop words of its own language, and under 10% those of another.
_TELLING_SHARE = 0.14
_CODES = {"zh-Hant": "zh", "nn": "no", "hr": "sr", "bs": "sr"}


def detect(texts: list[bytes], keys: Array, rows: Ragged) -> Array:
    """Return each text's place in NAMES, or UNSURE. `rows` are places among the words' `keys`.

    The detector is slower than all the rest of the analysis. So when a sample is all in one
    language, it is not asked about texts that are full of that language's stop words.
    """
    languages = np.full(len(texts), UNSURE, np.uint8)
    sample = {_language(text) for text in texts[:: len(texts) // _SAMPLE + 1]} - {UNSURE}
    if len(sample) == 1:
        language = sample.pop()
        is_stop = np.isin(keys, keys_of(list(stop_words(NAMES[language]))), assume_unique=True)
        stops = rows.sums(is_stop.take(rows.values), np.int32)
        languages[stops > _TELLING_SHARE * rows.sizes] = language
    for place in np.flatnonzero(languages == UNSURE).tolist():
        languages[place] = _language(texts[place])
    return languages


def _language(text: bytes) -> int:
    middle = max(len(text) - _BYTES_READ, 0) // 2  # past any header
    excerpt = text[middle : middle + _BYTES_READ].decode(errors="ignore")
    try:
        is_reliable, _, guesses = pycld2.detect(excerpt, isPlainText=True)
    except pycld2.error:  # it refuses control characters
        return UNSURE
    code = guesses[0][1]
    if not is_reliable or code == "un":
        return UNSURE
    return NAMES.index(BY_CODE.get(_CODES.get(code, code), NONE))
