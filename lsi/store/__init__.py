"""The SQLite file, described in docs/format.md. Only `writing` imports sqlite-utils."""

APPLICATION_ID = 0x4C534931  # "LSI1"
FORMAT = 1
