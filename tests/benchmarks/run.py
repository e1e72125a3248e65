"""Times storyd beside its reference, and prints Markdown: uv run python tests/benchmarks/run.py [NAME...]

Each bench_NAME.py beside this file is one part, with a function `run(table, scratch)`. Its docstring heads its table.
"""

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


def run_part(name, scratch):
    """Whether all of it was measured."""
    table, started = Table(), time.monotonic()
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
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(known)}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        failed = [name for name in dict.fromkeys(sys.argv[1:] or known) if not run_part(name, Path(scratch, name))]
    if failed:
        sys.exit(f"Not all was measured in: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
