"""Translation between protocols and the toolsets."""
