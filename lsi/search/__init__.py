"""Query to hits. Nothing here imports SciPy or scikit-learn."""
