"""How the interface of a component or a token differs between two versions."""
