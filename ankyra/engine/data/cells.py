"""Values as the cells of a text file. Whatever `write_cell` writes, `read_cell` reads back."""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from fractions import Fraction

from ankyra.engine.data.values import MISSING, NoValueError, to_value
from ankyra.logic.printer import show_value
from ankyra.logic.syntax import Syntax, Value
from ankyra.logic.values import MAX_DIGITS

BLANKS = " \t"

# With a leading zero it is a code. So is 2310009E13: an exponent comes after a point or one digit, or has a sign.
_NUMBER = re.compile(
    r"-?(?:0|[1-9]\d*)(?:[eE][+-]\d{1,3})?|-?(?:(?:0|[1-9]\d*)?\.\d+|[1-9])(?:[eE][+-]?\d{1,3})?", re.ASCII
)
_RATIO = re.compile(rf"=(-?\d{{1,{MAX_DIGITS}}})/([1-9]\d{{0,{MAX_DIGITS - 1}}})", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_NULLS = {"", "NULL", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}

# Each of these may be a name, as NA is Namibia. Where a column has no other names, it is not.
_NULL_AMONG_NUMBERS = re.compile(r"na|n/a|n\.a\.|nan|nat|null|none|<na>|[-+]?inf(?:inity)?|[-–—.?]", re.IGNORECASE)
_AMOUNT = r"(?:\d{1,3}(?:[,.'’ ]\d{3})+|\d+)(?:[.,]\d+)?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CODE = re.compile(r"0\d+(?:\.\d+)?|\+\d{7,}|\d{1,3}(?:\.\d{1,3}){3}|0\d+(?: \d+)+", re.ASCII)
_DISPLAYED_NUMBER = re.compile(rf"[-−+]?[$€£¥]?-?{_AMOUNT}\s?[%$€£¥₽]?|\([$€£¥]?{_AMOUNT}\)")
_DISPLAYED_DATE = re.compile(
    rf"\d\d?([/.-])\d\d?\1\d{{4}}|\d\d?/\d\d?/\d\d|\d{{4}}([/.])\d\d?\2\d\d?|\d{{4}}-(?:\d-\d\d?|\d\d-\d)"
    rf"|\d\d?[ -]{_MONTH}[ -]\d\d(?:\d\d)?|{_MONTH} \d\d?, \d{{4}}",
    re.IGNORECASE,
)
# Longer than any word for a missing value, and with no comma to end a date: most names, told by one pattern.
_PLAINLY_A_NAME = re.compile(r"[^\W\d][^,]{7,}\w")
_CHANGED_BY_SPREADSHEETS = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]|0\d+\Z")


def read_cell(text: str, syntax: Syntax) -> Value:
    """Datalog writes a date as a string, so there a date in a file is one too."""
    if _is_marked(text := text.lstrip(" ")):
        return to_value(text[1:])
    cell = text.strip(BLANKS)
    if cell in _NULLS:
        raise NoValueError(cell, MISSING)
    if _NUMBER.fullmatch(cell):
        return int(cell) if cell.isdigit() and len(cell) < MAX_DIGITS else to_value(Decimal(cell))
    if ratio := _RATIO.fullmatch(cell):
        return to_value(Fraction(int(ratio[1]), int(ratio[2])))
    if syntax == "ank" and _DATE.fullmatch(cell):
        try:
            return date.fromisoformat(cell)
        except ValueError:
            raise NoValueError(cell, f"is no day of the calendar; if it is text, write '{cell}") from None
    return to_value(cell)


def is_name(text: str, syntax: Syntax) -> bool:
    try:
        return isinstance(read_cell(text, syntax), str)
    except NoValueError:
        return False


def doubt_about(text: str, among_numbers: bool) -> str | None:
    """Why a cell that reads as a name was probably not meant as one."""
    cell = unicodedata.normalize("NFKC", text).strip(BLANKS)
    if among_numbers and _NULL_AMONG_NUMBERS.fullmatch(cell):
        return MISSING
    if _DISPLAYED_DATE.fullmatch(cell):
        return "looks like a date; write dates as 2024-01-31"
    if _DISPLAYED_NUMBER.fullmatch(cell) and not _CODE.fullmatch(cell):
        return "looks like a formatted number; write numbers as 1234.5"
    return None


def write_cell(value: Value, syntax: Syntax, for_spreadsheet: bool) -> str:
    """An apostrophe marks text that would be taken for something else. A third is `=1/3`, as in a spreadsheet."""
    if isinstance(value, str):
        return f"'{value}" if _is_marked(value) or _needs_mark(value, syntax, for_spreadsheet) else value
    text = show_value(value)
    return f"={text}" if "/" in text else text


def _is_marked(text: str) -> bool:
    """The apostrophe of 's-Hertogenbosch is no mark, since what follows needs none."""
    return text.startswith("'") and _needs_mark(text.lstrip("'"), "ank", for_spreadsheet=True)


def _needs_mark(text: str, syntax: Syntax, for_spreadsheet: bool) -> bool:
    return not _PLAINLY_A_NAME.fullmatch(text) and bool(
        text in _NULLS
        or text != text.strip(BLANKS)
        or text.startswith("\ufeff")
        or _NUMBER.fullmatch(text)
        or _RATIO.fullmatch(text)
        or (syntax == "ank" and _DATE.fullmatch(text))
        or doubt_about(text, among_numbers=True)
        or (for_spreadsheet and _CHANGED_BY_SPREADSHEETS.match(text))
    )
