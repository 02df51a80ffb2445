"""Ranking with the optional sentence encoder, as a stage after the default ranker."""
