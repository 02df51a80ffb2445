"""Optical character recognition, for pages and pictures that have no usable text.

A reader that meets such pages yields `Scans` in place of its document. The `recogniser` has each
page that it does not know read by the `engine`, as a task of its own in a worker, and then has the
file read again with the texts at hand. So the workers' limits apply to a page, and not to a book.
"""

OCR_FAILED = "damaged, or too much for OCR"
