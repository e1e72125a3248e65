"""The quick reading of plain colours agrees with the colour library."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.tokens import colors

plain = st.binary(min_size=3, max_size=3).map(lambda rgb: f"#{rgb.hex()}") | st.sampled_from(sorted(colors._NAMED))
share = st.just("") | st.integers(0, 100).map(" {}%".format)
mixes = st.recursive(
    plain, lambda color: st.builds("color-mix(in srgb, {}{}, {}{})".format, color, share, color, share)
)


@given(mixes)
def test_hex_digits_and_their_mixes_are_read_as_the_library_reads_them(text):
    channels = colors._plain_channels(text)
    assert channels is None or channels == pytest.approx(colors._channels(text), abs=1e-9)


def test_a_tint_keeps_its_channels():
    assert colors._plain_channels("color-mix(in srgb, #4f46e5 5%, transparent)") is not None
    assert str(colors.rgba("color-mix(in srgb, #4f46e5 5%, transparent)")) == "rgba(79, 70, 229, 0.05)"
