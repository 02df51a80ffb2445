"""Judged queries to nDCG, MAP and recall."""
