"""Search your own documents by meaning."""

__version__ = "0.1.0"
