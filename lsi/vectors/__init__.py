"""The latent space. Folding in needs only NumPy; fitting also needs SciPy."""
