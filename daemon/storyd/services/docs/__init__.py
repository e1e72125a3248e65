"""Component manifests."""
