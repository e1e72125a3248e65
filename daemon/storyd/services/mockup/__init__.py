"""Mockup specs."""
