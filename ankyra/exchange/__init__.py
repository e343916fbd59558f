"""The formats of other reasoners: TPTP is read, and SMT-LIB is written."""

from ankyra.logic.errors import InputError
from ankyra.logic.reading import Reader

SYNTAXES = ("ank", "datalog", "tptp")


def reader_for(syntax: str) -> Reader:
    if syntax not in SYNTAXES:
        raise InputError(f'syntax must be "ank", "datalog" or "tptp", not {syntax!r}')
    if syntax != "tptp":
        return Reader(syntax)
    from ankyra.exchange.tptp import TptpReader

    return TptpReader()
