"""The optional sentence encoder: a model's files, running it, and the scale of its cosines."""
