"""A change set to the index: a full fit, or a fold-in of what changed."""
