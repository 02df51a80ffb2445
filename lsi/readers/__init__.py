"""Files -> documents: the folder walk, and one module for each format.

`walk` lists files, `registry` names each one's reader, and `files` runs it, in a worker process if
it might crash. A format's library is imported only when such a file is met.
"""

from lsi.readers.files import read_files, read_stream, read_text
from lsi.readers.members import full_id
from lsi.readers.ocr.recogniser import Recogniser, require_engine
from lsi.readers.records.objects import read_objects
from lsi.readers.registry import is_slow, may_hold_files
from lsi.readers.source import File, Note, ReadOptions
from lsi.readers.walk import walk

# Raise this whenever a reader changes what it extracts, so that indexes read their files again.
VERSION = 2

__all__ = [
    "VERSION",
    "File",
    "Note",
    "ReadOptions",
    "Recogniser",
    "full_id",
    "is_slow",
    "may_hold_files",
    "read_files",
    "read_objects",
    "read_stream",
    "read_text",
    "require_engine",
    "walk",
]
