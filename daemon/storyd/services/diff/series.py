"""Draws many subjects on one side of a comparison, as a fresh page for each would, at a fraction of the cost.

Two new pages draw the stories in opposite orders, so no story comes after the same ones twice. Where they agree,
neither chance nor an earlier story made the picture. The rest get a page of their own, as do stories that play.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import TypeVar

from attrs import evolve

from storyd.analysis.diff.model import Request, Variant
from storyd.analysis.diff.variants import variants_of
from storyd.services.diff.studio import Studio
from storyd.services.diff.tab import Extras, Tab, Undrawable
from storyd.services.diff.takes import Order, Stage, Take

T = TypeVar("T")
Key = tuple[str, str]

_EVERYTHING = Extras.ELEMENTS | Extras.ACCESSIBILITY
_CORES_FOR_A_PAIR_OF_TABS = 4
_MOST_PAIRS = 3
_LEAST_STORIES_FOR_A_PAIR = 30
_MOST_CONFIRMING_TAKES = 3


async def together(works: Iterable[Coroutine[object, object, T]]) -> list[T]:
    """Runs them all at once. The first to fail ends the others, and its own error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(work) for work in works]
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


def _joined(first: Take, second: Take) -> Take:
    """Makes one take of two that look alike."""
    errors = tuple(dict.fromkeys(first.errors + second.errors))
    is_fresh, sightings = first.is_fresh or second.is_fresh, first.sightings + second.sightings
    return evolve(first, errors=errors, is_fresh=is_fresh, sightings=sightings)


class Series:
    """`prepare` gives the Storybook and the orders, and is called only once something must be drawn."""

    def __init__(
        self,
        studio: Studio,
        prepare: Callable[[], Awaitable[tuple[Stage, list[Order]]]],
        request: Request,
        on_progress: Callable[[float], None],
    ) -> None:
        self.takes: dict[Key, Take] = {}
        self._studio, self._prepare, self._request, self._on_progress = studio, prepare, request, on_progress
        self._pairs = min(max((os.cpu_count() or 1) // _CORES_FOR_A_PAIR_OF_TABS, 1), _MOST_PAIRS)
        self._slots = asyncio.Semaphore(2 * self._pairs)
        self._prepared: tuple[Stage, list[Order]] | None = None

    async def _stage_and_orders(self) -> tuple[Stage, list[Order]]:
        self._prepared = self._prepared or await self._prepare()
        return self._prepared

    async def draw(self, is_wanted: Callable[[Order], bool]) -> None:
        stage, every_order = await self._stage_and_orders()
        orders = list(filter(is_wanted, every_order))
        alone = [order for order in orders if order.job or order.problem]
        stories = [order for order in orders if order not in alone]
        size = max(-(-len(stories) // self._pairs), _LEAST_STORIES_FOR_A_PAIR)
        shares = [stories[start : start + size] for start in range(0, len(stories), size)]
        for left in await together(self._draw_both_ways(stage, share) for share in shares):
            alone += left
        await together(self._draw_alone(stage, order) for order in alone)
        await self.confirm(key for key, take in self.takes.items() if not take.sightings)

    async def _draw_both_ways(self, stage: Stage, orders: list[Order]) -> list[Order]:
        """Gives the orders that it left: those that play, and those that loaded on only one of the pages."""
        passes = ((orders, Extras.ELEMENTS), (orders[::-1], Extras.ACCESSIBILITY))
        forwards, backwards = await together(self._draw_in_turn(stage, *way) for way in passes)
        drawn = {id for id, _ in forwards} - {id for id, _ in forwards.keys() ^ backwards.keys()}
        for key, take in forwards.items():
            if take.subject.id in drawn:
                doubted = evolve(take, sightings=0, is_fresh=False)
                self.takes[key] = _joined(take, backwards[key]) if take.looks_like(backwards[key]) else doubted
        self._on_progress(len(drawn) - len(orders))
        return [order for order in orders if order.subject.id not in drawn]

    async def _draw_in_turn(self, stage: Stage, orders: list[Order], extras: Extras) -> dict[Key, Take]:
        takes: list[Take] = []
        async with self._slots, self._studio.tab(stage, orders[0]) as tab:
            tab.forget_page()
            for order in orders:
                takes += await self._draw_variants(tab, stage, order, extras, may_play=False)
                self._on_progress(0.5)
        return {take.key: take for take in takes}

    async def _draw_alone(self, stage: Stage, order: Order) -> None:
        async with self._slots, self._studio.tab(stage, order) as tab:
            tab.forget_page()
            takes = await self._draw_variants(tab, stage, order, _EVERYTHING, may_play=True)
        self.takes |= {take.key: take for take in takes}
        self._on_progress(1)

    async def _draw_variants(
        self, tab: Tab, stage: Stage, order: Order, extras: Extras, *, may_play: bool
    ) -> list[Take]:
        try:
            settings = await tab.settings(stage, order)
        except Undrawable as problem:
            return [problem.as_take(order, order.usual)]
        if settings.is_skipped:
            return [Take(order.subject, order.usual, is_skipped=True)]
        if settings.plays and not may_play:
            return []
        variants = variants_of(settings, self._request, order.usual)
        return [await tab.take(stage, order, variant, extras) for variant in variants]

    async def confirm(self, keys: Iterable[Key]) -> None:
        """Draws these again, each on a page of its own, unless that has been done."""
        doubted = [self.takes[key] for key in keys if key in self.takes and not self.takes[key].is_confirmed]
        if doubted:
            stage, orders = await self._stage_and_orders()
            by_id = {order.subject.id: order for order in orders}
            await together(self._confirm(stage, by_id[take.subject.id], take) for take in doubted)

    async def _confirm(self, stage: Stage, order: Order, take: Take) -> None:
        for _ in range(_MOST_CONFIRMING_TAKES):
            again = await self._draw_afresh(stage, order, take.variant)
            is_alike = again.looks_like(take)
            # A failure may have come from the bundler's start, so it gets one more try where a picture does not.
            is_unstable = not is_alike and take.is_fresh and not take.failure and not again.failure
            sightings = again.sightings + take.sightings if is_alike else again.sightings
            take = evolve(again, sightings=sightings, is_fresh=True, is_unstable=is_unstable)
            if take.is_confirmed:
                break
        self.takes[take.key] = take if take.is_confirmed else evolve(take, is_unstable=True)

    async def _draw_afresh(self, stage: Stage, order: Order, variant: Variant) -> Take:
        async with self._slots, self._studio.tab(stage, order) as tab:
            tab.forget_page()
            self._on_progress(0)
            return await tab.take(stage, order, variant, _EVERYTHING)
