"""An index as a semantic space: vectors, comparisons and summaries."""
