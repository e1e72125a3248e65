"""Moved to `analysis.examples.snippet`."""

from storyd.analysis.examples.snippet import indent as indent
