"""The rules of `code lint`: where code strays from the design system, and how to mend it."""
