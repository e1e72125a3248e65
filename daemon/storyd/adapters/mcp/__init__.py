"""MCP, served by the official SDK. Importing that is slow, so this package loads when a client first needs it."""

from storyd.adapters.mcp.stdio import serve_mcp

__all__ = ["serve_mcp"]
