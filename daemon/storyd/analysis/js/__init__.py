"""JavaScript and TypeScript syntax."""
