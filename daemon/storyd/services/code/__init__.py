"""How the repository's code uses the design system."""
