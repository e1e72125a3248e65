"""Answers for an editor, from the project and that editor's unsaved text."""
