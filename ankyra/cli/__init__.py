"""The command line. Exit status: 0 a result was printed; 1 a proof or the provider failed; 2 bad input."""

import atexit
import gc
import os
import warnings
from typing import Any

import click

from ankyra.cli.ask import ask
from ankyra.cli.batch import batch
from ankyra.cli.check import check
from ankyra.cli.common import tell
from ankyra.cli.compile import compile_document
from ankyra.cli.eval import evaluate
from ankyra.cli.export import export
from ankyra.cli.interrupt import INTERRUPTED, watch_for_interrupt
from ankyra.cli.mcp import mcp
from ankyra.cli.solve import solve
from ankyra.logic.errors import AnkyraError, InputError, TheoryWarning


class _Commands(click.Group):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Runs as the process's own program."""
        watch_for_interrupt()
        # OpenBLAS reserves memory for a thread on each core, and ends the process if that is refused.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(gc.freeze)  # Python would spend a second or two collecting litellm's objects as it ends.
        return super().__call__(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", TheoryWarning)
                warnings.showwarning = lambda message, *_, **__: tell("warning", str(message), "yellow")
                return super().invoke(ctx)
        except AnkyraError as error:
            tell("error", str(error), "red")
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly.
        except MemoryError:
            cause = "the memory ran out"
        except OSError as error:
            cause = str(error)
        except ImportError as error:
            cause = f"a library could not be loaded, perhaps for want of memory: {str(error).strip().splitlines()[-1]}"
        # By now the failed work has been freed, so there is memory to say so.
        tell("error", cause, "red")
        raise click.exceptions.Exit(1)


@click.group(
    cls=_Commands,
    commands=[ask, solve, compile_document, check, export, batch, mcp, evaluate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="ankyra")
def main() -> None:
    """Answers with a checked proof, or says why it cannot."""
