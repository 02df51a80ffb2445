"""The SQLite file, described in docs/format.md. Only `writer` imports sqlite-utils."""

FORMAT = 2
