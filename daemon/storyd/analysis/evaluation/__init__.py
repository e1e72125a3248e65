"""The values of JavaScript expressions, found without running them."""
