"""Mockups as static files, and the notes that visitors leave on those."""
