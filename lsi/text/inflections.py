"""Rules that bring together forms of a word which Snowball would leave apart."""

import re
from itertools import product

# Snowball guesses what "-ed" and "-ing" were added to, and for bases with these endings it guesses
# wrong: "queued" gives "queu", and "overheating" gives "overh".
_ENDS_BEFORE_E = "anc", "enc", "ic", "iv", "u", "hous", "houett"
_ENDS = (
    "heat",
    "seat",
    "treat",
    "vereat",
    "oat",
    "eed",
    "ff",
    "dye",
    "cott",
    "purr",
    "whirr",
    "putt",
)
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
# "saw" and "leaves", are left out. So are Latin plurals in -ices, which cost CACM .03 in nDCG@10.
_BASES = {
    form: base
    for base, *forms in map(
        str.split,
        [
            "analysis analyses",
            " bacterium bacteria",
            " calf calves",
            " child children",
            " crisis crises",
            "\n        criterion criteria",
            " foot feet",
            " formula formulae",
            " fungus fungi",
            " goose geese",
            " half halves",
            "\n        hypothesis hypotheses",
            " knife knives",
            " larva larvae",
            " loaf loaves",
            " man men",
            " mouse mice",
            "\n        nucleus nuclei",
            " phenomenon phenomena",
            " radius radii",
            " shelf shelves",
            " spectrum spectra",
            "\n        stimulus stimuli",
            " thesis theses",
            " thief thieves",
            " tooth teeth",
            " vertebra vertebrae",
            "\n        wife wives",
            " wolf wolves",
            " woman women",
            " begin began begun",
            " bleed bled",
            " blow blew blown",
            "\n        break broke broken",
            " bring brought",
            " build built",
            " burn burnt",
            " buy bought",
            " catch caught",
            "\n        choose chose chosen",
            " dig dug",
            " draw drew drawn",
            " drink drank",
            " drive drove driven",
            "\n        eat ate eaten",
            " fight fought",
            " fly flew flown",
            " forbid forbade forbidden",
            "\n        forget forgot forgotten",
            " freeze froze frozen",
            " grow grew grown",
            " hide hid hidden",
            " keep kept",
            "\n        learn learnt",
            " lend lent",
            " lose lost",
            " pay paid",
            " overwrite overwrote overwritten",
            "\n        rebuild rebuilt",
            " repay repaid",
            " ride rode ridden",
            " run ran",
            " sell sold",
            " send sent",
            "\n        shrink shrank shrunk",
            " sing sang sung",
            " sleep slept",
            " speak spoke spoken",
            " spend spent",
            "\n        steal stole stolen",
            " swim swam swum",
            " teach taught",
            " throw threw thrown",
            " wear wore worn",
            "\n        withdraw withdrew withdrawn",
            " write wrote written\n        ",
        ],
    )
    for form in forms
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


def english_base(word: str) -> str:
    """Return the uninflected word where Snowball would miss it, and otherwise the word."""
    if word.endswith(("ed", "ing", "ings")):
        base = word[: word.rindex("e" if word[-1] == "d" else "i")]
        if len(base) > 1 and base.endswith(_ENDS_BEFORE_E):
            return base + "e"
        if base.endswith(_ENDS):
            return base
    return _BASES.get(word, word)


def turkish_harmony(word: str) -> str:
    """Choose between i and ı by the other vowels, since a capital I may stand for either."""
    word = _DOTLESS_BEHIND.sub(lambda end: end[0].replace("i", "ı"), word.replace("ı", "i"))
    return _DOTLESS_AHEAD.sub("ı", word)


def turkish_root(stem: str) -> str:
    """Snowball cuts "fatura" to "fatur" but "faturası" to "faturas": cut both alike."""
    return _LAST_VOWEL.sub("", stem)
