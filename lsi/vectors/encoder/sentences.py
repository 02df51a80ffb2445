"""For a hit without a matching word: the sentence that the encoder finds closest to the query."""

import re

from lsi.parallel.threads import usable_cpus
from lsi.vectors.encoder.model import Encoder

# A few words or more, to the end of a sentence or paragraph. Failing that, about 200 characters.
_SENTENCE = re.compile(
    r"\S.{20,200}?(?:[.!?](?=\s)|[。！？]|(?=\n\n)|$)|\S.{0,200}(?=\s|$)|\S{1,200}", re.DOTALL
)


def closest_sentence(encoder: Encoder, query: str, text: str, skip: int) -> int:
    """Return where that sentence starts, after `skip` characters."""
    sentences = list(_SENTENCE.finditer(text, skip))
    if len(sentences) < 2:
        return skip
    texts = [sentence[0] for sentence in sentences]
    vectors = encoder.passages([""] * len(texts), texts, usable_cpus())
    return sentences[int((vectors @ encoder.queries([query])[0]).argmax())].start()
