"""Says in words how two drawn pages differ."""
