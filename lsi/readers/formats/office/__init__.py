"""Readers of what word processors and presentation programs save.

`detect` tells the format from the content, and that format's module adds the text to an `outline`.
"""
