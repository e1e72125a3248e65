"""The agent surface: a schema, a handler and Markdown for each tool."""
