"""Thin clients of the storyd daemon. What a warm call imports from here comes from the standard library alone."""
