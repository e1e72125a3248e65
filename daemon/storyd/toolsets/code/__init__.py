"""The code tools."""
