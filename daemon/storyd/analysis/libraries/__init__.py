"""Reads what a package exports from the syntax of its declaration files."""
