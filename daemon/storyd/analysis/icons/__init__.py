"""Icons: telling them from components, folding their variants, and finding them by meaning."""
