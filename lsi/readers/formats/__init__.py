"""Readers of files that are documents: one module for each format."""
