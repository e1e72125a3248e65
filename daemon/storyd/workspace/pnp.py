"""Yarn's Plug'n'Play, which leaves packages in zip files and makes no `node_modules`.

The compiler and storyd's readers need folders, so they get stand-ins from `pnp_tree.py`. Node gets Yarn's own hooks.
"""

from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath

LOADER = ".pnp.cjs"

_ESM_LOADER = ".pnp.loader.mjs"
_DATA = ".pnp.data.json"
_INSTALL_STATE = ".yarn/install-state.gz"
# A package manager that fills `node_modules` leaves one of these in it.
INSTALL_MARKERS = (".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity")


@query
def pnp_top(snapshot: Snapshot) -> str | None:
    """The folder of the Plug'n'Play install that the project is part of."""
    for folder in disk.ancestors(snapshot.root):
        if disk.is_file(snapshot, filepath.join(folder, LOADER)):
            is_left_over = any(disk.is_file(snapshot, f"{folder}/node_modules/{name}") for name in INSTALL_MARKERS)
            return None if is_left_over else folder
        if disk.kind(snapshot, filepath.join(folder, ".git")):
            break
    return None


def install_digests(snapshot: Snapshot) -> tuple[str | None, ...]:
    """Changes with each Plug'n'Play install."""
    top = pnp_top(snapshot)
    if top is None:
        return ()
    return tuple(disk.digest(snapshot, f"{top}/{name}") for name in (LOADER, _DATA, _INSTALL_STATE))


@query
def stand_in_modules(snapshot: Snapshot) -> dict[str, str]:
    """For each `node_modules` that the repository's own packages lack, the folder that stands in for it."""
    top = pnp_top(snapshot)
    if top is None:
        return {}
    from storyd.workspace.pnp_tree import unpack

    return unpack(snapshot, top, repr(install_digests(snapshot)))


def node_options(snapshot: Snapshot, given: str) -> dict[str, str]:
    """The variable with which Node and its children find packages, as under `yarn node`. `given` is the user's own."""
    top = pnp_top(snapshot)
    if top is None or LOADER in given:
        return {}
    escaped = f"{top}/{LOADER}".replace("\\", "\\\\").replace('"', '\\"')
    options = [f'--require "{escaped}"']
    if disk.is_file(snapshot, f"{top}/{_ESM_LOADER}"):
        options += ["--no-warnings", f"--experimental-loader {filepath.to_url(f'{top}/{_ESM_LOADER}')}"]
    return {"NODE_OPTIONS": " ".join([*options, given]).strip()}
