"""Readers of files that hold records: tables, JSON and databases."""
