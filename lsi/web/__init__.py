"""The search page, and the read-only JSON API under it."""
