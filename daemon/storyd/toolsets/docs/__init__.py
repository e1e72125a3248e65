"""The docs toolset."""
