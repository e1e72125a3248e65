"""Where a line of a saved file has gone in the unsaved text."""

_MOST_LINES_BACK = 20


def follow_line(saved: list[str], unsaved: list[str], line: int) -> int:
    """Gives a line's new number. An edited line keeps its distance from the nearest unedited one above it."""
    before, after = [text.strip() for text in saved[: line + 1]], [text.strip() for text in unsaved]
    for distance, text in enumerate(reversed(before[-_MOST_LINES_BACK:])):
        earlier_twins = before[: len(before) - distance - 1].count(text)
        twins = [number for number, other in enumerate(after) if other == text]
        if earlier_twins < len(twins):
            return min(twins[earlier_twins] + distance, len(after) - 1)
    return min(line, len(after) - 1)
