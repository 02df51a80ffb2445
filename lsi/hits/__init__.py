"""Scored passages to hits, snippets and excerpts."""
