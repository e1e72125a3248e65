"""Stories as code to paste, in the syntax of each framework."""
