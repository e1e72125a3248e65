"""The design tokens of a project and of the libraries that it uses."""
