"""The native TypeScript compiler."""
