"""The optional sentence encoder: a model's files, running it, and the scale of its cosines."""

from typing import NamedTuple

# As the name of an encoder, this asks for plain LSI.
NONE = "none"


class Identity(NamedTuple):
    """What an index records of its model. Vectors are comparable only under one `fingerprint`."""

    name: str
    fingerprint: str
    is_object: bool = False
