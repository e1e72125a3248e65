"""The components of the packages that the project depends on."""
