"""Readers of what word processors and presentation programs save."""
