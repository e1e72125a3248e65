"""What goes into a shared copy of a mockup, and what must not."""
