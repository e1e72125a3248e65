"""One comparison: draws both sides, and checks each difference before it is believed."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from attrs import evolve

from storyd.analysis.diff.model import Comparison, Request, Result, Verdict
from storyd.services.diff.before import OldStorybook, TakeCache
from storyd.services.diff.plan import Plan
from storyd.services.diff.series import Key, Series, together
from storyd.services.diff.studio import Studio
from storyd.services.diff.takes import Order, Stage, Take
from storyd.services.diff.verdicts import finding_of, judge
from storyd.workspace.caller import Caller
from storyd_shared.errors import StorydError

# With these causes, the machine may have changed since the cached picture was taken, as by a new font.
_UNEXPLAINED = ("pixels", "size", "position")
_OF_THE_BROWSER = ("browser-failed", "write-failed")


class Comparing:
    def __init__(
        self, studio: Studio, plan: Plan, request: Request, live: Callable[[], Stage], old: OldStorybook, caller: Caller
    ) -> None:
        self._studio, self._plan, self._live, self._old, self._caller = studio, plan, live, old, caller
        self._cache = TakeCache(plan, request, studio.chromium.version)
        self._cached: dict[Key, Take] = {}
        self._old_stage: Stage | None = None
        self._old_failure: str | None = None
        self._before = Series(studio, self._prepare_old, request, self._count)
        self._after = Series(studio, self._prepare_live, request, self._count)
        self._judged: dict[Key, tuple[Take | None, Take | None, Result]] = {}
        self._done, self._total, self._said = 0.0, len(plan.orders), ""

    async def run(self) -> Comparison:
        missing = await asyncio.to_thread(self._load_cached)
        try:
            await together([self._draw_old(missing), self._after.draw(lambda order: True)])
            await self._check_findings()
        finally:
            if self._old_stage is not None:
                await self._studio.leave(self._old_stage)
        await asyncio.to_thread(self._save, missing)
        plan = self._plan
        not_compared = (*filter(None, [self._old_failure]), *plan.not_compared)
        skipped = tuple(take.subject for take in self._after.takes.values() if take.is_skipped)
        results = tuple((await asyncio.to_thread(self._results)).values())
        return Comparison(plan.commit, results, skipped, not_compared, plan.has_other_dependencies)

    def _count(self, drawn: float) -> None:
        self._done += drawn
        message = f"Drawing: {int(self._done)} of {self._total}"
        if drawn > 0 and message != self._said:
            self._said = message
            self._caller.report(message)

    async def _prepare_live(self) -> tuple[Stage, list[Order]]:
        orders = self._plan.orders
        return await asyncio.to_thread(self._live), orders

    async def _prepare_old(self) -> tuple[Stage, list[Order]]:
        stage, orders = await asyncio.to_thread(self._old.prepare, self._plan, self._plan.old_ids, self._caller)
        self._old_stage = stage
        return stage, orders

    def _asked_as(self, subject_id: str) -> str:
        """Gives the id by which a mockup's page was asked for: its own, or its mockup's."""
        return subject_id if "/" not in subject_id or subject_id in self._plan.old_ids else subject_id.partition("/")[0]

    def _load_cached(self) -> set[str]:
        found = {id: self._cache.load(id) for id in self._plan.old_ids}
        self._cached = {take.key: take for takes in found.values() for take in takes or ()}
        self._before.takes |= self._cached
        return {id for id, takes in found.items() if takes is None}

    def _save(self, missing: set[str]) -> None:
        takes: dict[str, list[Take]] = {id: [] for id in missing}
        for take in self._before.takes.values():
            takes.setdefault(self._asked_as(take.subject.id), []).append(take)
        for id, own in takes.items():
            is_new = id in missing or any(self._cached.get(take.key) is not take for take in own)
            if is_new and not self._old_failure:
                self._cache.save(id, own)

    async def _draw_old(self, ids: set[str]) -> None:
        if not ids:
            return
        self._total += len(ids)
        try:
            await self._before.draw(lambda order: self._asked_as(order.subject.id) in ids)
        except StorydError as error:
            if error.code in _OF_THE_BROWSER:
                raise
            self._old_failure = f"The commit could not be drawn. {error.message}"
            for order in self._plan.orders:
                if self._asked_as(order.subject.id) in ids:
                    failed = Take(order.subject, order.usual, fatal="The commit's Storybook did not run.")
                    self._before.takes.setdefault(failed.key, evolve(failed, is_fresh=True, sightings=2))

    def _pairs(self) -> dict[Key, tuple[Take | None, Take | None]]:
        """A side that could not even load a subject has one take for it, which stands for each variant."""
        befores, afters = self._before.takes, self._after.takes
        unloaded = {take.subject.id: take for take in befores.values() if take.fatal}
        pairs: dict[Key, tuple[Take | None, Take | None]] = {}
        for key, after in afters.items():
            before = befores.get(key) or unloaded.get(after.subject.id)
            if not after.is_skipped:
                pairs[key] = (None if before and before.is_skipped else before, after)
        drawn = {id for id, _ in afters}
        told = {take.subject.id for take in afters.values() if take.fatal or take.is_skipped}
        for key, before in befores.items():
            is_told = not told.isdisjoint((key[0], key[0].partition("/")[0])) or (before.fatal and key[0] in drawn)
            if key not in afters and not before.is_skipped and not is_told:
                pairs[key] = (before, None)
        return dict(sorted(pairs.items(), key=lambda pair: pair[0][0]))

    def _results(self) -> dict[Key, Result]:
        results = {}
        for key, (before, after) in self._pairs().items():
            self._caller.check()
            known = self._judged.get(key)
            if known is None or known[0] is not before or known[1] is not after:
                known = self._judged[key] = (before, after, judge(before, after, self._plan.edited))
            results[key] = known[2]
        return results

    async def _confirm(self, keys: list[Key]) -> dict[Key, Result]:
        await together([self._before.confirm(keys), self._after.confirm(keys)])
        return await asyncio.to_thread(self._results)

    def _was_seen_once(self, key: Key) -> bool:
        takes = (side.takes.get(key) for side in (self._before, self._after))
        return any(take is not None and take.sightings < 2 for take in takes)

    def _confirmed_sides(self, key: Key) -> int:
        return sum(key in side.takes and side.takes[key].is_confirmed for side in (self._before, self._after))

    async def _check_findings(self) -> None:
        """Draws one story of each finding on fresh pages, and all of them if that one turns out otherwise."""
        results = await asyncio.to_thread(self._results)
        self._caller.report("Confirming on fresh pages")
        doubted = [key for key, result in results.items() if finding_of(result) or result.verdict is Verdict.ADDED]
        results = await self._confirm(list(filter(self._was_seen_once, doubted)))
        groups: dict[str, list[Key]] = defaultdict(list)
        for key, result in results.items():
            groups[finding_of(result)].append(key)
        groups.pop("", None)
        samples = {finding: max(keys, key=self._confirmed_sides) for finding, keys in groups.items()}
        for key in samples.values():
            if key in self._cached and any(cause.property in _UNEXPLAINED for cause in results[key].causes):
                self._before.takes[key] = evolve(self._before.takes[key], is_fresh=False)
        checked = await self._confirm(list(samples.values()))
        misled = [finding for finding, key in samples.items() if _claim(checked.get(key)) != _claim(results[key])]
        await self._confirm([key for finding in misled for key in groups[finding]])


def _claim(result: Result | None) -> object:
    return result and (finding_of(result), result.before and result.before.digest, result.after and result.after.digest)
