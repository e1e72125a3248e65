"""A seeded slice of fuzzing, and the inputs that have tripped a parser before."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from faults.fuzz_targets import TARGETS
from storyd.analysis.editing.scanner import scan
from storyd.analysis.index.mdx import read_mdx
from support.packages import FULL

RUNS = {"positions": 8000, "draft": 600, "mdx": 1000, "components": 600, "framing": 3000}


@pytest.mark.parametrize("target", TARGETS)
def test_no_input_breaks_a_parser(target, tmp_path):
    runs = RUNS[target] * (25 if FULL else 1)
    flags = ["-seed=1", f"-runs={runs}", "-max_len=1024", "-reload=0"]
    result = subprocess.run(
        [sys.executable, "-m", "faults.fuzz", target, tmp_path / "corpus", *flags],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"PYTHONHASHSEED": "0"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    assert f"Done {runs} runs" in result.stderr


# At a quadratic cost, each of the cases below would run far past the time limit of a test.


@pytest.mark.parametrize("piece", ['\\"', '\\" ', '"\\'])
def test_a_line_of_escaped_quotes_is_scanned_once(piece):
    assert scan('{"a": 1, "b": [' + piece * (600_000 // len(piece)) + "x").data["a"] == 1


def test_blank_lines_before_meta_are_skipped_once():
    assert read_mdx("a.mdx", "\n" * 1_000_000 + '<Meta title="A" />').title == "A"


def test_tags_that_never_close_are_not_each_followed_to_the_end():
    (problem,) = read_mdx("a.mdx", "<a {\n" * 100_000).diagnostics
    assert (problem.code, problem.span.start.line) == ("mdx-invalid", 50)
