"""The storyd daemon. See docs/architecture.md for the layers and their rules."""
