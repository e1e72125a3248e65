"""Installed components and icons as completions. They are too many to list, so only those that fit are offered."""

from collections.abc import Iterable
from heapq import nsmallest

from storyd.analysis.editing.layout import quoted
from storyd.analysis.editing.offers import DEPRECATED, INHERITED, INSTALLED, Offer
from storyd.services.docs.icons.catalog import icon_id
from storyd.services.mockup.installed import icon_names, installed_names, is_only_meaning
from storyd.services.mockup.names import meanings
from storyd.workspace.snapshot import Snapshot

_MOST_COMPONENTS = 300
_MOST_ICONS = 50


def has_installed_blocks(snapshot: Snapshot) -> bool:
    return bool(installed_names(snapshot) or icon_names(snapshot))


def installed_offers(snapshot: Snapshot, typed: str) -> list[Offer]:
    """Offers what fits the name or id that is being typed. Parts and icons wait for a first letter."""
    source, is_id, start = typed.rpartition("#")
    offers = []
    for name in _fitting(installed_names(snapshot), start, _MOST_COMPONENTS):
        for component in installed_names(snapshot)[name] if start or "." not in name else ():
            rank = DEPRECATED if "deprecated" in component.listed.doc.tags else INSTALLED
            label = component.id if is_id else _shortest_type(snapshot, name, component.id)
            offers.append(Offer(label, "component", quoted(label), rank, component.package.name, lacks_props=True))
    for name in _fitting(icon_names(snapshot), start, _MOST_ICONS) if start else ():
        icon = icon_names(snapshot)[name]
        label = icon_id(snapshot, icon) if is_id else _shortest_type(snapshot, name, icon_id(snapshot, icon))
        rank = DEPRECATED if icon.is_deprecated else INHERITED
        if not (icon.is_own and meanings(snapshot, name)):
            offers.append(Offer(label, "component", quoted(label), rank, "icon"))
    return [offer for offer in offers if offer.label.startswith(source)]


def _fitting(names: Iterable[str], typed: str, most: int) -> list[str]:
    """Picks the names that hold what was typed: first those that start with it, and the shorter ones."""
    wanted = typed.casefold()
    holding = (name for name in names if wanted in name.casefold())
    return nsmallest(most, holding, key=lambda name: (not name.casefold().startswith(wanted), "." in name, len(name)))


def _shortest_type(snapshot: Snapshot, name: str, id: str) -> str:
    return name if not meanings(snapshot, name) and is_only_meaning(snapshot, name, id) else id
