"""Stories as code that can be pasted: what all frameworks share, and React's JSX."""
