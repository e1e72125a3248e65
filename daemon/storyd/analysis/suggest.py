"""Near matches for a misspelt name."""

from collections.abc import Iterable

_LEAST_SIMILARITY = 0.6


def closest(name: str, candidates: Iterable[str]) -> str | None:
    # Imported here because only a mistake needs it, and a cold start should not pay for it.
    from rapidfuzz import distance, process

    best = process.extractOne(
        name,
        list(candidates),
        scorer=distance.OSA.normalized_similarity,
        processor=str.casefold,
        score_cutoff=_LEAST_SIMILARITY,
    )
    return best[0] if best else None


def letters_and_digits(name: str) -> str:
    """What is left to compare once case and punctuation do not count."""
    return "".join(filter(str.isalnum, name.casefold()))


def did_you_mean(suggestion: str | None) -> str:
    return f' Did you mean "{suggestion}"?' if suggestion else ""
