"""A query to scored passages. Nothing here imports SciPy or scikit-learn."""
