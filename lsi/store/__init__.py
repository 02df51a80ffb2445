"""The SQLite file, described in docs/format.md. Only `writing` imports sqlite-utils."""

FORMAT = 1
