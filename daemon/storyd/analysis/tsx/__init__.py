"""A mockup's spec as TSX, and back."""
