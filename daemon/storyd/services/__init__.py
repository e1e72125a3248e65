"""State derived from the workspace."""
