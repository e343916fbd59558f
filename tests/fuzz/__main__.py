"""Fuzzes one target with atheris, guided by coverage. CI does not run it.

    pip install -e ".[test,fuzz]"
    python -m tests.fuzz TARGET FOLDER -max_total_time=120

FOLDER keeps the corpus between runs. It also gets the first input for each place that fails, and any that hangs.
Add each to test_findings.py once it is mended. Further options are libFuzzer's.
"""

import random
import sys
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

import atheris


def main(name, folder, *options):
    from ankyra import LimitError
    from ankyra.engine.datalog.database import Database
    from tests.fuzz.mutations import Mutator
    from tests.fuzz.targets import TARGETS

    def give_up(_):
        raise LimitError("numba cannot compile what atheris has instrumented")

    Database._new_compiled = give_up
    warnings.simplefilter("ignore")
    (target, first_inputs), corpus = TARGETS[name], Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    mutator = Mutator(seeds := first_inputs())
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_text(seed, "utf-8")

    def run(data):
        try:
            target(data.decode(errors="surrogateescape"))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{name}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.name}-{frame.lineno}"
            with suppress(FileExistsError), Path(folder, place).open("xb") as file:
                file.write(data)
                print(f"found {file.name}", file=sys.stderr)

    def mutate(data, longest, seed):
        if seed % 8 == 0:
            return atheris.Mutate(data, longest)
        return mutator(data.decode(errors="replace"), random.Random(seed)).encode(errors="replace")[:longest]

    settings = ["-timeout=20", "-max_len=8000", "-len_control=0", "-mutate_depth=2", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], *settings, *options, str(corpus)], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    # Ankyra imports much on first use, so the hook stays in place.
    with atheris.instrument_imports(include=["ankyra"]):
        main(*sys.argv[1:])
