"""Arrays to arrays: the truncated SVD and the rules for its rank. Knows no text and no files."""
