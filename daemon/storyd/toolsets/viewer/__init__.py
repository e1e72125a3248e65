"""What leads to the viewer, and pictures of what it draws."""
