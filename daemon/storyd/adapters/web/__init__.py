"""The web surface: the viewer, its HTTP API, the frame in which the project draws, and MCP over HTTP."""
