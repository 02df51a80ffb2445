"""Text and filters to a query over the index's terms."""
