"""Rules that bring together forms of a word which Snowball would leave apart."""

import re

# Snowball guesses what "-ed", "-ing" and "-s" were added to, and for these bases it guesses wrong:
# "overheating" gives "overh", and "queued" gives "queu". A group named `e` lost a final e.
_ENGLISH_REGULAR = re.compile(
    r"""(?P<e>.+(?:[ae]nc|ic|iv|u|hous)|dy(?=ed)|sho|to|ho|silhouett)(?:ed|ing)
    |(.+(?:[hst]eat|vereat|oat|eed|ff)|dye|boycott|putt|[pb]urr|whirr)(?:ed|ings?)
    |(pan|traff|mim|picn|frol)(ic)k(?:ed|ing)
    |([ei]mbed|.*sled|trek|spec|rev|quiz|gas|.*[df]uel|gel|dial|initial|.*focus|bias)
        .(?<=dd|kk|cc|vv|zz|ss|ll)(?:ed|ings?|es)
    |(alias|atlas|bus|canvas|gas|iris|lens|pelvis|penis|plus|trellis|yes)(?:es|ed|ing)
    |(.*(?:eau|menu|guru|[cgt]pu|sku)|emu|tutu|haiku|pro|spa|bra)s
    |(free|knee|tee)d""",
    re.VERBOSE,
)
# Each base, and its irregular forms. Those that are words in their own right, such as "left",
# "saw" and "leaves", are left out. So are Latin plurals in -ices, which cost CACM .03 in nDCG@10.
_ENGLISH_IRREGULAR = {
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
}

# Vowel harmony: an i is dotless if the next other vowel is a or u, or, at the end of a word, if the
# last one was a back vowel. The suffixes -yor, -ki and -bil are exempt from harmony.
_DOTLESS_AHEAD = re.compile("i(?=[^aeoöuü]*[au])")
_DOTLESS_BEHIND = re.compile("(?<=[aou])(?!ki|bil)[^aeoöuü]+?(?=yor|$)")
_LAST_VOWEL = re.compile("(?<=....)[aeıiuü][sy]?$")


def english_base(word: str) -> str:
    """Return the uninflected word where Snowball would miss it, and otherwise the word."""
    if word.endswith(("ed", "ing", "s")) and (match := _ENGLISH_REGULAR.fullmatch(word)):
        return "".join(match.groups("")) + "e" * bool(match["e"])
    return _ENGLISH_IRREGULAR.get(word, word)


def turkish_harmony(word: str) -> str:
    """Choose between i and ı by the other vowels, since a capital I may stand for either."""
    word = _DOTLESS_BEHIND.sub(lambda end: end[0].replace("i", "ı"), word.replace("ı", "i"))
    return _DOTLESS_AHEAD.sub("ı", word)


def turkish_root(stem: str) -> str:
    """Snowball cuts "fatura" to "fatur" but "faturası" to "faturas": cut both alike."""
    return _LAST_VOWEL.sub("", stem)
