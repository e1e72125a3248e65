"""The reader of React components."""
