"""Runs the rules of `code lint` on the repository, on an editor's text, and on mockups."""
