"""One reader for each framework other than React."""
