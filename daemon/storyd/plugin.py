"""All that a plug-in needs to import. docs/plugins.md has an example."""

from storyd.analysis.schema import param
from storyd.services.service import Service
from storyd.toolsets.declare import Context, NoInput, Outcome, Tool, Toolset
from storyd.toolsets.registry import Registry
from storyd_shared.errors import StorydError

__all__ = ["Context", "NoInput", "Outcome", "Registry", "Service", "StorydError", "Tool", "Toolset", "param"]
