"""What a component offers, in terms that every framework shares, and its forms as JSON and Markdown."""
