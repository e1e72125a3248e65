"""Times storyd beside its reference in one run: uv run python tests/benchmarks/run.py [NAME...]

Each bench_NAME.py beside this file has a function `run(table, scratch)`.
"""

import importlib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path[0] = str(HERE.parent)

from benchmarks.harness import Table  # noqa: E402
from support.environment import isolated  # noqa: E402


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(known)}.")
    table = Table()
    with isolated(), tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or known:
            Path(scratch, name).mkdir()
            importlib.import_module(f"benchmarks.bench_{name}").run(table, Path(scratch, name))


if __name__ == "__main__":
    main()
