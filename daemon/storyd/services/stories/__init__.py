"""Which stories depend on which files, and which of them a change reaches."""
