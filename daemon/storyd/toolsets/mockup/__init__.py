"""The mockup toolset."""
