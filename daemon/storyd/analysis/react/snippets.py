"""Moved to `analysis.examples`."""

from storyd.analysis.examples.snippet import SIDE_EFFECT as SIDE_EFFECT
