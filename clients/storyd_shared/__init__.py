"""What the daemon and its clients both need. Every call loads it, so it imports only the standard library."""

__version__ = "0.1.0"
