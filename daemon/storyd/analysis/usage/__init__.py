"""Reads what one file uses: elements and their attributes, classes and inline styles. `reading` is the way in."""
