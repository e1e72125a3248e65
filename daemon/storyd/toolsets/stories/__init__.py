"""The stories toolset."""
