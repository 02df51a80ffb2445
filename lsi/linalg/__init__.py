"""Arrays to arrays: the truncated SVD and the rules for its rank. Knows nothing of text or files."""
