"""Results as one page of HTML, with no script, that fetches nothing."""

import os
import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ankyra.logic.collector import collector_paused
from ankyra.logic.errors import InputError
from ankyra.logic.files import whole_file
from ankyra.report import phrases
from ankyra.report.review import Review
from ankyra.report.terminal import harmless
from ankyra.result import Result

# The steps that a page draws and links, which its results share; and the fewest that each result gets.
_ROOM, _LEAST_ROOM = 2000, 200
_SIGNATURE = b'<meta name="generator" content="Ankyra">'
_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")


def page(results: Sequence[Result], case: str | None = None) -> str:
    """`case` names the tabled case that the results are about."""
    return _rendered(results, case, max(_ROOM // max(len(results), 1), _LEAST_ROOM), is_framed=False)


def write_page(file: str, results: Sequence[Result], case: str | None = None) -> None:
    require_replaceable(file)
    with whole_file(file) as draft:
        draft.write_bytes(page(results, case).encode())


def require_replaceable(file: str) -> None:
    """Any other file may be an input: a policy's document, or the rules in `solve --html rules.ank case.ank`."""
    if os.path.isfile(file):
        with open(file, "rb") as existing:
            if (start := existing.read(200)) and _SIGNATURE not in start:
                raise InputError(f"{file} is not a page that Ankyra wrote; remove it, or give --html another name")


def frame(result: Result) -> str:
    """For a notebook. A frame keeps the page's styles and ids in, and the notebook's scripts off the users' text."""
    inner = _rendered([result], None, _LEAST_ROOM, is_framed=True)
    return _template("frame.html").render(page=inner, height=640 if result.proof or result.unread else 260)


@collector_paused()
def _rendered(results: Sequence[Result], case: str | None, room: int, is_framed: bool) -> str:
    reviews, shown = [], set[str]()
    for number, result in enumerate(results, 1):
        reviews.append(Review(result, f"r{number}-", room, shown))
        shown.update(text.words for text in reviews[-1].sources.texts)
    styles = files(__package__).joinpath("templates/page.css").read_text("utf-8")
    digest = b64encode(sha256(styles.encode()).digest()).decode()
    return _template("page.html").render(
        reviews=reviews, case=case, is_framed=is_framed, styles=styles, styles_digest=digest, phrases=phrases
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
