"""The test toolset."""
