"""The review toolset."""
