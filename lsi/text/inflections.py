"""Rules that bring together forms of a word which Snowball would leave apart."""

import re
from itertools import product

# Snowball guesses what "-ed" and "-ing" were added to, and for bases with these endings it guesses
# wrong: "queued" gives "queu", and "overheating" gives "overh".
_SUFFIXES = "ed", "ing", "ings"
_ENDS_BEFORE_E = "anc", "enc", "ic", "iv", "u", "hous", "houett"
_ENDS = (
    "heat", "seat", "treat", "vereat", "oat", "eed", "ff", "dye", "cott", "purr", "whirr", "putt",
)  # fmt: skip
# It also mistakes these words, when they take these suffixes. `+` repeats the last letter.
_SUFFIXED = {
    "ked king": "frolic mimic panic picnic traffic",
    "+ed +ing +ings +es": "bias bobsled dial duel embed focus fuel gas gel imbed initial quiz "
    "refocus refuel rev spec trek",
    "es ed ing": "alias atlas bus canvas gas iris lens pelvis penis plus purr trellis yes",
    "s": "bra bureau chateau cpu emu gpu guru haiku menu plateau pro sku spa submenu tableau tutu",
    "d": "dye free hoe knee shoe tee toe",
}
# Each base, and its irregular forms. Those that are words in their own right, such as "left",
# "saw" and "leaves", are left out. So are plurals in -ices: "indices" is seldom about indexing.
_IRREGULAR = """
analysis analyses, bacterium bacteria, calf calves, child children, crisis crises,
criterion criteria, foot feet, formula formulae, fungus fungi, goose geese, half halves,
hypothesis hypotheses, knife knives, larva larvae, loaf loaves, man men, mouse mice,
nucleus nuclei, phenomenon phenomena, radius radii, shelf shelves, spectrum spectra,
stimulus stimuli, thesis theses, thief thieves, tooth teeth, vertebra vertebrae, wife wives,
wolf wolves, woman women, begin began begun, bleed bled, blow blew blown, break broke broken,
bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, dig dug,
draw drew drawn, drink drank, drive drove driven, eat ate eaten, fight fought, fly flew flown,
forbid forbade forbidden, forget forgot forgotten, freeze froze frozen, grow grew grown,
hide hid hidden, keep kept, learn learnt, lend lent, lose lost, pay paid,
overwrite overwrote overwritten, rebuild rebuilt, repay repaid, ride rode ridden, run ran,
sell sold, send sent, shrink shrank shrunk, sing sang sung, sleep slept, speak spoke spoken,
spend spent, steal stole stolen, swim swam swum, teach taught, throw threw thrown,
wear wore worn, withdraw withdrew withdrawn, write wrote written
"""
_BASES = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms
} | {
    base + suffix.replace("+", base[-1]): base
    for suffixes, bases in _SUFFIXED.items()
    for suffix, base in product(suffixes.split(), bases.split())
}

# Vowel harmony: an i is dotless if the next other vowel is a or u, or, at the end of a word, if the
# last one was a back vowel. The suffixes -yor, -ki and -bil are exempt from harmony.
_DOTLESS_AHEAD = re.compile("i(?=[^aeoöuü]*[au])")
_DOTLESS_BEHIND = re.compile("(?<=[aou])(?!ki|bil)[^aeoöuü]+?(?=yor|$)")
_LAST_VOWEL = re.compile("(?<=....)[aeıiuü][sy]?$")


def english_bases(words: list[str]) -> list[str]:
    """Return the uninflected words where Snowball would miss them, and otherwise the words."""
    listed = map(_BASES.get, words, words)
    return [_before_suffix(word) if word.endswith(_SUFFIXES) else word for word in listed]


def _before_suffix(word: str) -> str:
    base = word[: word.rindex("e" if word[-1] == "d" else "i")]
    if len(base) > 1 and base.endswith(_ENDS_BEFORE_E):
        return base + "e"
    return base if base.endswith(_ENDS) else word


def turkish_harmony(word: str) -> str:
    """Choose between i and ı by the other vowels, since a capital I may stand for either."""
    word = _DOTLESS_BEHIND.sub(lambda end: end[0].replace("i", "ı"), word.replace("ı", "i"))
    return _DOTLESS_AHEAD.sub("ı", word)


def turkish_root(stem: str) -> str:
    """Snowball cuts "fatura" to "fatur" but "faturası" to "faturas": cut both alike."""
    return _LAST_VOWEL.sub("", stem)
