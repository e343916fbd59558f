"""The built-in reader: a grammar of plain rule English that refuses whatever it cannot read in exactly one way."""

from ankyra.english.errors import Unreadable
from ankyra.english.reader import read

__all__ = ["Unreadable", "read"]
