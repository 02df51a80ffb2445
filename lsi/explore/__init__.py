"""A picture of a whole collection, from the index alone."""
