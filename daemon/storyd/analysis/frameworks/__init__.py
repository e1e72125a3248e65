"""Components of Vue, Svelte, Lit and Angular, as their source declares them."""
