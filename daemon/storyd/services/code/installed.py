"""The ids of packages' components, which are the same before the packages are installed."""

from storyd.analysis.specifiers import is_relative, split_package
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import declared_version, package_folder
from storyd.workspace.snapshot import Snapshot


def installed_id(snapshot: Snapshot, folder: str, target: Target) -> str | None:
    """None if the import names no package that `folder` depends on."""
    specifier = target.specifier or ""
    package, _ = split_package(specifier)
    if is_relative(specifier) or not (
        declared_version(snapshot, folder, package) or package_folder(snapshot, folder, package)
    ):
        return None
    return _spelt_id(specifier, target.names)


def _spelt_id(specifier: str, names: tuple[str, ...]) -> str:
    """A default export is named after its entry, as `@mui/material/Button` is."""
    if names[:1] in ((), ("default",)):
        words = specifier.rpartition("/")[2].removesuffix(".js").replace("_", "-").split("-")
        names = ("".join(word[:1].upper() + word[1:] for word in words), *names[1:])
    return f"{split_package(specifier)[0]}#{'.'.join(names)}"
