"""Thin clients of the storyd daemon. What a warm call imports from here comes from the standard library alone."""

__version__ = "0.1.0"
