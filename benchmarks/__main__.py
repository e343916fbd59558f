"""Lists the benchmarks, or runs one by name."""

import ast
import runpy
import sys
from pathlib import Path


def summaries() -> dict[str, str]:
    """Each package, and each module that can be run, with the first line of its docstring. None is imported."""
    folder = Path(__file__).parent
    sources = {path.parent.name: path.with_stem("__init__").read_text() for path in folder.glob("*/__main__.py")}
    for path in folder.glob("[!_]*.py"):
        if "__main__" in (source := path.read_text()):
            sources[path.stem] = source
    return {name: (ast.get_docstring(ast.parse(sources[name])) or "").split("\n")[0] for name in sorted(sources)}


if sys.argv[1:] and sys.argv[1] in summaries():
    runpy.run_module(f"benchmarks.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
else:
    print("Usage: python -m benchmarks NAME [OPTIONS]\n")
    print(*(f"  {name:<12}{summary}" for name, summary in summaries().items()), sep="\n")
    raise SystemExit(0 if sys.argv[1:] in ([], ["-h"], ["--help"]) else 2)
