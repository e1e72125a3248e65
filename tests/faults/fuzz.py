"""python -m faults.fuzz TARGET CORPUS [libFuzzer's flags]: fuzzes one of the parsers that storyd has of its own."""

import sys
from pathlib import Path

import atheris


def main():
    with atheris.instrument_imports(include=["storyd", "storyd_client"], enable_loader_override=False):
        from faults.fuzz_targets import TARGETS

    target, corpus = TARGETS[sys.argv.pop(1)], Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    words = corpus.with_suffix(".dict")
    words.write_text(
        "".join('"{}"\n'.format("".join(f"\\x{byte:02x}" for byte in word.encode())) for word in target.words)
    )
    atheris.Setup([*sys.argv, f"-dict={words}", f"-artifact_prefix={corpus}-"], target.check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
