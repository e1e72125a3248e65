"""What an editor asks of a spec's text, which may be half typed."""
