"""The ids of packages' components. Before a package is installed, an id is spelt from the import."""

from storyd.analysis.specifiers import is_relative, split_package
from storyd.services.docs.libraries.catalog import imported_component
from storyd.workspace.packages import declared_version, package_folder
from storyd.workspace.snapshot import Snapshot, query


@query
def installed_id(snapshot: Snapshot, specifier: str, names: tuple[str, ...]) -> str:
    found = imported_component(snapshot, specifier, names)
    if found is not None:
        return found.id
    if names[:1] in ((), ("default",)):
        # A default export is named after its entry, as `@mui/material/Button` is.
        words = specifier.rpartition("/")[2].removesuffix(".js").replace("_", "-").split("-")
        names = ("".join(word[:1].upper() + word[1:] for word in words), *names[1:])
    return f"{split_package(specifier)[0]}#{'.'.join(names)}"


@query
def names_package(snapshot: Snapshot, folder: str, specifier: str) -> bool:
    """Whether an import from a folder is of a package that is there, or that a package.json asks for."""
    name = split_package(specifier)[0]
    if is_relative(specifier):
        return False
    return declared_version(snapshot, folder, name) is not None or package_folder(snapshot, folder, name) is not None
