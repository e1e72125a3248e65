"""Design tokens. Each reader gives `Definition`s, and `catalog` resolves all of them into `Token`s."""
