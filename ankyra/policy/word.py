"""The words of a Word file, laid out as Markdown: headings, numbered lists, tables and notes."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from ankyra.logic.errors import InputError
from ankyra.policy.pages import NOTES_HEADING, RAISED

MAX_UNPACKED_BYTES = 200_000_000
_TRACKED = tuple(map(qn, ("w:ins", "w:del", "w:moveFrom", "w:moveTo", "w:cellIns", "w:cellDel")))
_RUN = qn("w:r")
_SPACES = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# `Fallback` repeats a text box for older programs, and the others hold only formatting.
_WORDLESS = frozenset(("Fallback", "pPr", "rPr", "tblPr", "tcPr", "trPr", "sectPr", "sdtPr"))
_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")
# The Symbol font keeps its signs in Unicode's private area.
_SYMBOL_FONT = str.maketrans("\uf0a3\uf0b3\uf03c\uf03e\uf06d\uf0b4\uf0b1\uf0b0\uf0b9\uf0b7", "≤≥<>µ×±°≠•")
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))
_HIGHEST_SPELLED = 400


def word_text(data: bytes) -> str:
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes, which is the limit")
    document = docx.Document(BytesIO(data))
    parts: dict[str, list[Any]] = {}
    for link in document.part.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("header", "footer", "footnotes", "endnotes", "numbering", "styles") and not link.is_external:
            parts.setdefault(kind, []).append(parse_xml(link.target_part.blob))
    return _Layout(parts).text(document.element.body)


class _Layout:
    def __init__(self, parts: dict[str, list[Any]]) -> None:
        self._parts = parts
        self._styles = self._by_id("styles", "w:style", "w:styleId")
        self._lists = self._by_id("numbering", "w:num", "w:numId")
        self._schemes = self._by_id("numbering", "w:abstractNum", "w:abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def _by_id(self, part: str, tag: str, attribute: str) -> dict[str | None, Any]:
        return {each.get(qn(attribute)): each for root in self._parts.get(part, ()) for each in root.iter(qn(tag))}

    def text(self, body: Any) -> str:
        margins = [root for kind in ("header", "footer") for root in self._parts.get(kind, ())]
        notes = {
            f"[{kind} {number}]": note
            for kind in ("footnote", "endnote")
            for number, note in self._by_id(f"{kind}s", f"w:{kind}", "w:id").items()
        }
        for root in (body, *margins, *notes.values()):
            if next(root.iter(*_TRACKED), None) is not None:
                raise InputError("it has tracked changes, so it says two things; accept or reject them, and save it")
            if next(root.iter(qn("w:altChunk"), qn("w:subDoc")), None) is not None:
                raise InputError("it takes in another file, whose words cannot be read; paste them in, and save it")
            if any(_is_on(run, "w:rPr/w:vanish") and (words := self._words(run).strip()) for run in root.iter(_RUN)):
                raise InputError(f"it has hidden text, so it says two things: “{words:.60}”; show it or delete it")
        for root in margins:
            _clear_page_numbers(root)
        blocks = list(self._blocks(body))
        after = [f"{mark} {words}" for mark, note in notes.items() if (words := self._flat(note))]
        after += sorted({words for root in margins if (words := self._flat(root))})
        return "\n\n".join([*blocks, *([NOTES_HEADING, *after] if after else [])]) + "\n"

    def _flat(self, element: Any) -> str:
        return " ".join(" ".join(self._blocks(element)).split())

    def _blocks(self, element: Any) -> Iterator[str]:
        for child in element.iterchildren("{*}*"):
            if _tag(child) == "p":
                if words := " ".join(self._words(child).split()):
                    yield self._opening(child) + words
                else:
                    self._label(child)  # An empty item still takes its number.
            elif _tag(child) == "tbl":
                yield "\n".join(self._rows(child))
            elif _tag(child) not in _WORDLESS:
                yield from self._blocks(child)

    def _rows(self, table: Any) -> Iterator[str]:
        """A merged cell's words stand in each row and column that it spans."""
        above: list[str] = []
        for row in _nearest(table, "tr"):
            cells = [""] * min(int(_value(row, "w:trPr/w:gridBefore") or 0), 63)
            for cell in _nearest(row, "tc"):
                words = self._flat(cell)
                if _find(cell, "w:tcPr/w:vMerge") is not None and _value(cell, "w:tcPr/w:vMerge") != "restart":
                    words = words or "".join(above[len(cells) : len(cells) + 1])
                cells += [words] * min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), 63)
            yield f"| {' | '.join(cells)} |"
            above = cells

    def _words(self, element: Any) -> str:
        tag = _tag(element)
        if tag == "t":
            return str(element.text or "").translate(_SYMBOL_FONT)
        if tag == "sym":
            return chr(int(element.get(qn("w:char")), 16)).translate(_SYMBOL_FONT)
        if tag in ("footnoteReference", "endnoteReference"):
            return f" [{tag.removesuffix('Reference')} {element.get(qn('w:id'))}]"
        if tag == "txbxContent":
            return f" {self._flat(element)} "
        if tag in ("blip", "imagedata", "chart", "relIds"):
            return " [picture] "
        if tag in _SPACES or tag in _WORDLESS:
            return _SPACES.get(tag, "")
        pieces = [self._words(child) for child in element.iterchildren("{*}*")]
        if tag in ("f", "sSup"):  # A fraction or a power in an equation.
            return ("/" if tag == "f" else "^").join(f"({piece})" for piece in pieces if piece)
        words = "".join(pieces)
        if _value(element, "w:rPr/w:vertAlign") == "superscript" and "note " not in words:
            return words.translate(RAISED)
        is_struck = any(_is_on(element, f"w:rPr/w:{name}") for name in ("strike", "dstrike"))
        return f"~~{words}~~" if is_struck and words.strip() else words

    def _opening(self, paragraph: Any) -> str:
        level, label = self._label(paragraph)
        outline = self._setting(paragraph, "w:pPr/w:outlineLvl")
        if outline is not None and int(outline) < 9:
            return f"{'#' * min(int(outline) + 1, 6)} {label}"
        return "    " * level + label

    def _setting(self, paragraph: Any, path: str) -> str | None:
        """The paragraph's own, or else its style's."""
        holder, seen = paragraph, set()
        while (found := _value(holder, path)) is None:
            style = _value(holder, "w:pPr/w:pStyle") or _value(holder, "w:basedOn")
            if style in seen or style not in self._styles:
                break
            seen.add(style)
            holder = self._styles[style]
        return found

    def _label(self, paragraph: Any) -> tuple[int, str]:
        """Word stores no numbers, only how to count them."""
        name = self._setting(paragraph, "w:pPr/w:numPr/w:numId")
        if name is None or name not in self._lists:
            return 0, ""
        level = min(int(self._setting(paragraph, "w:pPr/w:numPr/w:ilvl") or 0), 8)
        scheme = _value(self._lists[name], "w:abstractNumId") or ""

        def setting(at: int, tag: str) -> str | None:
            own = _value(self._lists[name], f"w:lvlOverride[@w:ilvl='{at}']/w:lvl/w:{tag}")
            return own or _value(self._schemes.get(scheme), f"w:lvl[@w:ilvl='{at}']/w:{tag}")

        def spelled(mark: re.Match[str]) -> str:
            at = int(mark[1]) - 1
            return _spelled(counts.get(at, int(setting(at, "start") or 1)), setting(at, "numFmt") or "")

        counts = {at: count for at, count in self._counts.get(scheme, {}).items() if at <= level}
        restart = _value(self._lists[name], f"w:lvlOverride[@w:ilvl='{level}']/w:startOverride")
        if restart and (name, level) not in self._begun:
            counts[level] = int(restart)
        else:
            counts[level] = counts[level] + 1 if level in counts else int(setting(level, "start") or 1)
        self._begun.add((name, level))
        self._counts[scheme] = counts
        if setting(level, "numFmt") == "bullet":
            return level, "- "
        return level, f"{re.sub(r'%([1-9])', spelled, setting(level, 'lvlText') or '')} ".lstrip()


def _clear_page_numbers(margin: Any) -> None:
    """A field keeps the number of whichever page was last drawn, and that changes with each save."""
    is_number = False
    for element in margin.iter(*map(qn, ("w:fldSimple", "w:instrText", "w:fldChar", "w:t"))):
        if _tag(element) == "instrText":
            is_number = is_number or bool(_PAGE_FIELD.match(element.text or ""))
        elif _tag(element) == "fldChar":
            is_number = is_number and element.get(qn("w:fldCharType")) != "end"
        elif is_number or _PAGE_FIELD.match(element.get(qn("w:instr"), "")):
            for words in element.iter(qn("w:t")):
                words.text = ""


def _spelled(number: int, style: str) -> str:
    if not (0 < number < _HIGHEST_SPELLED and style.endswith(("Letter", "Roman"))):
        return "" if style == "none" else str(number)
    letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    if style.endswith("Roman"):
        letters = ""
        for value, numeral in _ROMAN:
            times, number = divmod(number, value)
            letters += numeral * times
    return letters.upper() if style.startswith("upper") else letters


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _nearest(element: Any, tag: str) -> Iterator[Any]:
    """The descendants with this tag that are inside no other."""
    for child in element.iterchildren("{*}*"):
        yield from [child] if _tag(child) == tag else _nearest(child, tag)


def _find(element: Any, path: str) -> Any:
    return None if element is None else element.find(path.replace("w:", qn("w:")))


def _value(element: Any, path: str) -> str | None:
    found = _find(element, path)
    return None if found is None else found.get(qn("w:val"))


def _is_on(element: Any, path: str) -> bool:
    return _find(element, path) is not None and _value(element, path) not in ("0", "false", "off")
