"""Changes to the interface of components and tokens, and the code that no longer fits it."""
