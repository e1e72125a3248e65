"""The story index."""
