"""Registers the docs service, its tools and `storyd manifests`."""

from attrs import frozen

from storyd.analysis.schema import param
from storyd.services.docs.service import DocsService
from storyd.services.index.service import described_problems
from storyd.toolsets.declare import Command, Context, Printed
from storyd.toolsets.docs.tools import DOCS
from storyd.toolsets.registry import Registry
from storyd_shared import filepath


@frozen
class ManifestsInput:
    output: str = param("The folder to write into. Short form: -o.", minLength=1)


def _manifests(given: ManifestsInput, ctx: Context) -> Printed:
    from storyd.services.docs.export import manifest_files, write_manifests

    files, warnings = ctx.read(lambda snapshot: (manifest_files(snapshot), described_problems(snapshot)))
    folder = filepath.join(ctx.client.cwd or ctx.host.workspace.root, given.output)
    write_manifests(folder, files.files)
    text = f"Wrote {files.components} components and {files.docs} docs pages to {given.output}."
    data = {"output": filepath.normpath(folder), "components": files.components, "docs": files.docs}
    return Printed(data, text, warnings=warnings + files.warnings)


def register_docs(registry: Registry) -> None:
    if registry.wants("docs"):
        registry.register_service(DocsService)
        registry.register_toolset(DOCS)
        description = "Writes Storybook's component manifests, with no build."
        registry.register_command(Command("manifests", description, ManifestsInput, _manifests))
