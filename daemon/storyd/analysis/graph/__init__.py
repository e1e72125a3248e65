"""What a file imports, declares and uses, and how two versions of it differ."""
