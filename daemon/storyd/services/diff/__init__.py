"""Draws stories at a commit and as they are now, and compares the pictures."""
