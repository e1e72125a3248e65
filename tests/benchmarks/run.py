"""Times storyd beside its reference, and prints Markdown: uv run python tests/benchmarks/run.py [NAME...]

Each bench_NAME.py beside this file is one part, with a function `run(table, scratch)`. Its docstring heads its table.
With `--only PROJECT,...`, `cold`, `warm` and `frameworks` measure no other projects.
"""

import argparse
import importlib
import signal
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
sys.path[0] = str(HERE.parent)

from benchmarks.harness import Table  # noqa: E402
from support.environment import isolated  # noqa: E402


def run_part(name, scratch, only):
    """Whether all of it was measured."""
    table, started = Table(only), time.monotonic()
    print(f"## {name.capitalize()}\n")
    with table.attempt(name), isolated():
        part = importlib.import_module(f"benchmarks.bench_{name}")
        print(part.__doc__.strip(), flush=True)
        scratch.mkdir()
        part.run(table, scratch)
    print(flush=True)
    print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return not table.has_failed


def main():
    # So that servers are stopped on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--only", type=lambda names: names.split(","))
    given = parser.parse_args()
    if unknown := set(given.names) - set(known):
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(known)}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        names = dict.fromkeys(given.names or known)
        failed = [name for name in names if not run_part(name, Path(scratch, name), given.only)]
    if failed:
        sys.exit(f"Not all was measured in: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
