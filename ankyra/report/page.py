"""Results as one page of HTML."""

from collections.abc import Sequence
from html import escape

from click import unstyle

from ankyra.report.terminal import render
from ankyra.result import Result


def page(results: Sequence[Result]) -> str:
    body = "".join(f"<pre>{escape(unstyle(render(result)))}</pre>" for result in results)
    return f'<!doctype html><meta charset="utf-8"><title>Ankyra</title>{body}'


def frame(result: Result) -> str:
    return f'<iframe sandbox srcdoc="{escape(page([result]))}"></iframe>'
