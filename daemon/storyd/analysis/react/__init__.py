"""What React source says without a type checker."""
