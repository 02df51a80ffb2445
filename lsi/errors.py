"""The errors that users meet. Each message names the cause and the next step."""


class LsiError(Exception):
    """Something that the user can put right."""


class UsageError(LsiError, ValueError):
    """An option is out of range, or options contradict each other."""


class SourceError(LsiError):
    """A source is missing, empty or cannot be read as asked."""


class IndexFileError(LsiError):
    """The index file is missing, foreign, damaged, busy or cannot be written."""


class NotFoundError(LsiError, LookupError):
    """No document or source has the given name."""


class EncoderError(LsiError):
    """A sentence encoder is not installed, cannot be fetched, or does not run."""
