"""How far a batch has got."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ankyra.result import Usage

ERROR = "error"
_STRING = r'"(?:[^"\\]|\\.)*+"'
# A whole line of output that holds an error and claims nothing else.
ERROR_LINE = re.compile(rf'{{"id":(?:{_STRING}|[-\w]+),"line":\d+,"error":{_STRING}}}\s*\Z')


@dataclass
class Tally:
    """`statuses` counts the results by their status, and the error lines as "error". `usage` is of this run alone."""

    total: int
    # Of those done, the ones that earlier runs did.
    earlier: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=Usage)

    @property
    def done(self) -> int:
        return self.statuses.total()
