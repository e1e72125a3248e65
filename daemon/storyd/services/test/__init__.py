"""Running stories as tests."""
