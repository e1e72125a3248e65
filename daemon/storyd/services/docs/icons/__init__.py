"""The icon sets of a project: installed packages, and its own files."""
