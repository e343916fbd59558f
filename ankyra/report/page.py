"""Results as one page of HTML, with no script, that fetches nothing."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ankyra.logic.collector import collector_paused
from ankyra.report import phrases
from ankyra.report.review import Review
from ankyra.report.terminal import harmless
from ankyra.result import Result

# The steps that a page draws and links, which its results share; and the fewest that each result gets.
_ROOM, _LEAST_ROOM = 2000, 200
_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")


def page(results: Sequence[Result]) -> str:
    return _rendered(results, max(_ROOM // max(len(results), 1), _LEAST_ROOM), is_framed=False)


def frame(result: Result) -> str:
    """For a notebook. A frame keeps the page's styles and ids in, and the notebook's scripts off the users' text."""
    inner = _rendered([result], _LEAST_ROOM, is_framed=True)
    return _template("frame.html").render(page=inner, height=640 if result.proof or result.unread else 260)


@collector_paused()
def _rendered(results: Sequence[Result], room: int, is_framed: bool) -> str:
    reviews, shown = [], set[str]()
    for number, result in enumerate(results, 1):
        reviews.append(Review(result, f"r{number}-", room, shown))
        shown.update(text.words for text in reviews[-1].sources.texts)
    styles = files(__package__).joinpath("templates/page.css").read_text("utf-8")
    digest = b64encode(sha256(styles.encode()).digest()).decode()
    return _template("page.html").render(
        reviews=reviews, is_framed=is_framed, styles=styles, styles_digest=digest, phrases=phrases
    )


@cache
def _template(name: str) -> Template:
    return Environment(
        loader=PackageLoader("ankyra.report"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template(name)


def _visible(value: object) -> object:
    """Every value passes through here before it is escaped. What a macro returns is markup, and has passed already."""
    return harmless(_LINE_BREAK.sub("\n", value)) if type(value) is str else value
