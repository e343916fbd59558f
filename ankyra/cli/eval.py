"""`ankyra eval`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ankyra.ask import BUILTIN
from ankyra.cli.common import read_text, show_progress
from ankyra.cli.progress import progress_bar
from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.llm.budget import Budget
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, ProviderError
from ankyra.logic.files import whole_file

if TYPE_CHECKING:
    from ankyra.evaluate.answering import Method, Outcome
    from ankyra.evaluate.examples import Example

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_JOBS_WITH_A_MODEL = 4
_WRITTEN = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command("eval")
@click.argument("file", metavar="DATASET_FILE")
@click.option("--gold", is_flag=True, help="Solve the set's own formulas or worked steps, offline.")
@click.option("--model", metavar="M", help='Read the texts with a litellm model, or with "builtin".')
@click.option("--baseline", is_flag=True, help="Let the model answer alone, with no solver.")
@click.option("--api-base", metavar="URL", help="The address of the model's server.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Run a seeded sample of N problems.")
@click.option("--seed", type=int, default=0, show_default=True, metavar="S", help="The seed of the sample.")
@click.option("--only", multiple=True, metavar="ID", help="Run this problem. May be repeated.")
@click.option("--no-hypotheses", is_flag=True, help="Use only what each text says.")
@click.option("--max-waves", type=click.IntRange(0), metavar="N", help="As for ask.")
@click.option("--readings", type=click.IntRange(1), metavar="K", help="As for ask.")
@click.option("--logic", type=click.Choice(["auto", "L1"]), help="auto is classical; L1 reads rules one way only.")
@click.option("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="S", help="Seconds for each run of the solver.")
@click.option("--max-calls", type=int, metavar="N", help="A cap on the model calls of the whole run.")
@click.option("--max-cost", type=float, metavar="USD", help="A cap on their cost.")
@click.option("--rate", type=float, metavar="N", help="At most this many requests to the model a minute.")
@click.option("--store", metavar="DIR", help="Where replies are kept. Default: in your cache folder.")
@click.option("--no-store", is_flag=True, help="Neither keep replies nor use kept ones.")
@click.option("--jobs", type=click.IntRange(1, 64), metavar="N", help="Problems at a time. Default: 4 with a model.")
@click.option("-o", "--output", type=_WRITTEN, metavar="FILE", help="Write each result, with its proof, as JSON Lines.")
@click.option("--plot", type=_WRITTEN, metavar="FILE", help="Draw the figures, as .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON, and nothing else.")
def evaluate(file: str, output: Path | None, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Measures the answers to a set of problems against its keys.

    Reads ProofWriter, ProntoQA, ProntoQA-OOD, FOLIO, AR-LSAT, LogicalDeduction, GSM8K and problems of your own.
    With no --model or $ANKYRA_MODEL, a set that has formulas is gold-fed, and any other goes to the built-in reader.
    """
    from rich.console import Console

    from ankyra.evaluate.answering import PROVIDER_FAILED
    from ankyra.evaluate.datasets import read_examples
    from ankyra.evaluate.summary import Summary
    from ankyra.evaluate.tables import render

    _check_destinations(file, output, plot)
    examples = read_examples(read_text(file), file)
    model = _model(examples, options)
    chosen, selection = _select(examples, model is None, options)
    budget = Budget(options["max_calls"], options["max_cost"], options["rate"])
    method, described = _method(model, budget, options)
    jobs = options["jobs"] or (1 if model in (None, BUILTIN) else _JOBS_WITH_A_MODEL)
    try:
        outcomes = _run(chosen, method, jobs, output, budget)
    finally:
        budget.calls = 0  # After Ctrl-C, the problems under way ask no more.
    summary = Summary(f"{Path(file).name}, {described}", selection, outcomes, budget.used)
    if as_json:
        click.echo(_json(summary.as_data()))
    else:
        console = Console(highlight=False)
        for part in render(summary):
            console.print(part, soft_wrap=not hasattr(part, "columns"))
    if plot:
        from ankyra.evaluate.plot import plot_summary

        with whole_file(plot) as draft:
            plot_summary(summary, draft)
    if failed := [outcome for outcome in outcomes if outcome.reason == PROVIDER_FAILED]:
        raise ProviderError(
            f"the figures are incomplete: the provider failed on {len(failed):,} of {len(chosen):,} problems; "
            f"run again to ask for what is missing. The first, {failed[0].example.id}: {failed[0].detail}"
        )


def _check_destinations(file: str, output: Path | None, plot: Path | None) -> None:
    """Before the run, which may be long and paid for."""
    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"the plot's name must end in one of {', '.join(_PLOT_SUFFIXES)}, and {plot} does not")
    for path in filter(None, (output, plot)):
        if not (path.parent.is_dir() and (path.exists() or os.access(path.parent, os.W_OK))):
            raise InputError(f"cannot write {path}: its folder is missing or read-only")
        if path.exists() and os.path.exists(file) and path.samefile(file):
            raise InputError(f"{path} is the set of problems; write to another file")


def _model(examples: list[Example], options: dict[str, Any]) -> str | None:
    """None is for a gold-fed run."""
    named = (options["model"] or "").strip()
    if options["gold"] and (named or options["baseline"]):
        raise InputError("--gold uses no model; leave out --model and --baseline")
    model = named or os.environ.get("ANKYRA_MODEL", "").strip()
    if model in ("", BUILTIN) and not options["gold"] and (options["baseline"] or options["api_base"]):
        raise InputError(f"{'--baseline' if options['baseline'] else '--api-base'} needs a model: give --model")
    is_gold = options["gold"] or (not model and any(example.gold for example in examples))
    return None if is_gold else model or BUILTIN


def _select(examples: list[Example], is_gold: bool, options: dict[str, Any]) -> tuple[list[Example], str]:
    from ankyra.evaluate.examples import sample

    needed, otherwise = ("formal version", "--model") if is_gold else ("text", "--gold")
    usable = [example for example in examples if (example.gold if is_gold else example.text)]
    if not usable:
        raise InputError(f"no problem in this file has a {needed}; use {otherwise}")
    chosen, how = usable, ""
    if only := set(options["only"]):
        chosen, how = [example for example in usable if example.id in only], ", chosen by id"
        if missing := only.difference(example.id for example in chosen):
            raise InputError(f"no problem with a {needed} has the id {min(missing)!r}; the first is {usable[0].id!r}")
    if options["sample"] and options["sample"] < len(chosen):
        chosen, how = sample(chosen, options["sample"], options["seed"]), f", sampled with seed {options['seed']}"
    left_out = f"; {len(examples) - len(usable):,} with no {needed} left out" * (len(usable) < len(examples))
    return chosen, f"{len(chosen):,} of {len(examples):,} problems{how}{left_out}"


def _method(model: str | None, budget: Budget, options: dict[str, Any]) -> tuple[Method, str]:
    """The way of answering, and its description with each setting that is not the default."""
    from platformdirs import user_cache_path

    from ankyra.evaluate.answering import from_text, gold_fed
    from ankyra.evaluate.baseline import model_alone
    from ankyra.llm.store import ReplyStore

    logic, timeout = options["logic"], options["timeout"]
    Deadline(timeout)
    under = f", logic {logic}" if logic else ""
    if model is None:
        return gold_fed(logic, timeout), f"gold-fed{under}"
    if model == BUILTIN:
        return from_text(logic, timeout, model=model), f"read by the built-in reader{under}"
    if options["no_store"] and options["store"]:
        raise InputError("give --store or --no-store, not both")
    folder = None if options["no_store"] else options["store"] or user_cache_path("ankyra", False) / "replies"
    if folder:
        show_progress(f"Replies are kept in {folder}")
    calling: dict[str, Any] = {
        "model": model,
        "api_base": (options["api_base"] or "").strip() or None,
        "budget": budget,
    }
    if options["baseline"]:
        return model_alone(logic, timeout, store=folder and ReplyStore(folder), **calling), f"{model} alone"
    settings = {name: options[name] for name in ("max_waves", "readings") if options[name] is not None}
    under += "".join(f", {name.replace('_', ' ')} {value}" for name, value in settings.items())
    under += ", no hypotheses" * options["no_hypotheses"]
    method = from_text(logic, timeout, hypotheses=not options["no_hypotheses"], store=folder, **calling, **settings)
    return method, f"read by {model}{under}"


def _run(examples: list[Example], method: Method, jobs: int, output: Path | None, budget: Budget) -> list[Outcome]:
    """Each result is written as it comes, and then let go."""
    from dataclasses import replace

    import orjson

    from ankyra.evaluate.answering import run
    from ankyra.evaluate.summary import outcome_data

    outcomes: list[Outcome] = []
    finished = count(1)
    with progress_bar() as show:
        show(0, len(examples), budget.used)
        for outcome in run(examples, method, jobs, lambda: show(next(finished), len(examples), budget.used)):
            if output:
                result = None if outcome.result is None else orjson.Fragment(outcome.result.to_json())
                with _writing(output), output.open("ab" if outcomes else "wb") as lines:
                    lines.write(_json({**outcome_data(outcome), "result": result}) + b"\n")
            outcomes.append(replace(outcome, result=None))
    return outcomes


def _json(data: object) -> bytes:
    import orjson

    return orjson.dumps(data)


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
