"""Random problems as text: Hypothesis strategies for a (theory, query) pair."""

from hypothesis import strategies as st

ORDERS = ("=", "!=", "<", "<=", ">", ">=")


class Writer:
    """Earlier choices are the simpler ones, since Hypothesis shrinks towards them."""

    def __init__(self, draw):
        self.draw = draw

    def between(self, low, high):
        return self.draw(st.integers(low, high))

    def pick(self, *choices):
        """One of the choices. A function among them is called, if it is the one."""
        chosen = choices[self.between(0, len(choices) - 1)]
        return chosen() if callable(chosen) else chosen

    def several(self, write, fewest, most):
        return [write() for _ in range(self.between(fewest, most))]

    def some_of(self, members, fewest=1, most=3):
        return self.draw(st.lists(st.sampled_from(members), min_size=fewest, max_size=most, unique=True))

    def connected(self, part):
        return self.pick(
            lambda: f"({part()} {self.pick('|', '&', '=>', '|', '=>', '<=>', 'xor')} {part()})",
            lambda: f"({part()} {self.pick('|', '&', '=>')} {part()})",
            lambda: f"not {part()}",
        )

    def counted(self):
        return f"exists {self.pick('at least', 'at most', 'exactly')} {self.between(0, 2)}"


def listed(items):
    return ", ".join(map(str, items))


def statements(lines):
    return "\n".join(f"{line}." for line in lines)


def problems(writer, *options):
    return st.composite(lambda draw: writer(draw, *options).problem())()
