"""Ranked, typo-tolerant search by name and by intent."""
