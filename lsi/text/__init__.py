"""Text to terms. A word is a spelling in lower case; a term is what words with one stem share."""

# Raise this when the same text would yield other words, terms or passages: indexes then refit.
VERSION = 2
