"""The formal versions that sets publish, put into the notation."""

import re
from collections.abc import Iterable
from fractions import Fraction

from ankyra.evaluate.examples import Formalisation, as_number
from ankyra.logic.printer import quoted, show_value

_CALCULATION = re.compile(r"<<([^<>=]+)=([^<>=]+)>>")
_DECIMAL = re.compile(r"\d{0,100}\.\d{1,100}|\d{1,100}")
_PUNCTUATED_NAME = re.compile(r"\b(?=\d*[^\W\d])\w+(?:[-.'’]\w+)+")
_TRIPLE = re.compile(r'\(\s*"([^"]*)"\s+"([^"]*)"\s+"([^"]*)"\s+"([-+~])"\s*\)')


def from_formulas(premises: Iterable[str], conclusion: str) -> Formalisation:
    """The notation reads textbook first-order logic, once names such as `y42.3billion` lose their punctuation."""
    statements = (f"{premise.strip().removesuffix('.')}." for premise in premises if premise.strip())
    theory, query = (
        _PUNCTUATED_NAME.sub(lambda name: re.sub(r"\W", "_", name[0]), formulas)
        for formulas in ("\n".join(statements), conclusion)
    )
    return Formalisation(theory, query)


def from_worked_steps(solution: str, answer: Fraction) -> Formalisation | None:
    """An equation for each `<<16-3=13>>`, up to the last that states the answer. The stated results only link them."""
    equations: list[str] = []
    step_giving: dict[Fraction | None, str] = {}

    def linked(number: re.Match[str]) -> str:
        return step_giving.get(value := Fraction(number[0])) or show_value(value if value % 1 else int(value))

    for expression, stated in _CALCULATION.findall(solution):
        name, term = f"step{len(equations) + 1}", _DECIMAL.sub(linked, expression).strip().removeprefix("+")
        equations.append(
            f"var {name} in real. {name} = {f'floor({term})'.replace('//', '/') if '//' in term else term}."
        )
        step_giving[as_number(stated)] = name
    return Formalisation("\n".join(equations), step_giving[answer]) if answer in step_giving else None


def from_triples(statements: Iterable[str], question: str) -> Formalisation:
    """Facts are written `("Bob" "is" "cold" "+")`, and rules `((triples) -> triple)`."""
    rules = (" => ".join(map(_conjunction, statement.split("->"))) for statement in statements)
    return from_formulas(rules, _conjunction(question))


def _conjunction(triples: str) -> str:
    literals = []
    for subject, verb, complement, sign in _TRIPLE.findall(triples):
        predicate, arguments = (complement, [subject]) if verb == "is" else (verb, [subject, complement])
        terms = ", ".join("?x" if word in ("someone", "something") else quoted(word) for word in arguments)
        literals.append(f"{'' if sign == '+' else 'not '}{'_'.join(predicate.split())}({terms})")
    return " & ".join(literals)
