"""The notation's operators and words: how they are spelt, how tightly they bind, and which names are operations."""

from ankyra.logic.syntax import Arithmetic, Function, Term, Unary
from ankyra.logic.tokens import NUMBER, is_word

SPELLINGS = {
    **dict.fromkeys(("~", "¬"), "not"),
    **dict.fromkeys(("and", "∧"), "&"),
    **dict.fromkeys(("or", "∨"), "|"),
    **dict.fromkeys(("->", "⇒", "→"), "=>"),
    **dict.fromkeys(("<->", "⇔", "↔", "⟷"), "<=>"),
    "⊕": "xor",
    "∀": "forall",
    "∃": "exists",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "×": "*",
    "÷": "/",
    "**": "^",
}
RESERVED = frozenset(
    ("not", "and", "or", "xor", "forall", "exists", "in", "if", "for", "could", "must", "unless", "true", "false")
)

SCOPE, IFF, IMPLIES, OR, AND, COMPARISON, SUM, PRODUCT, UNARY, POWER = range(1, 11)
PRECEDENCE = {
    "given": SCOPE,
    "without": SCOPE,
    "^": POWER,
    "<=>": IFF,
    "=>": IMPLIES,
    "|": OR,
    "xor": OR,
    "&": AND,
    "+": SUM,
    "-": SUM,
    **dict.fromkeys(("=", "!=", "<", "<=", ">", ">=", "in", "not"), COMPARISON),
    **dict.fromkeys(("*", "/", "mod"), PRODUCT),
}
EXTREMES = ("least", "greatest")
# Names that mean an operation where a value is wanted, unless they are quoted.
OPERATIONS = frozenset(("abs", "floor", "ceil", "round", "min", "max", *EXTREMES))
COUNTS = {"at least": ">=", "at most": "<=", "exactly": "="}


def is_name(token: str) -> bool:
    return token not in RESERVED and (token.isidentifier() or (is_word(token) and not NUMBER.fullmatch(token)))


def is_unit_word(token: str) -> bool:
    """In a policy, whether a word that follows a number is its unit."""
    return is_name(token) and token not in PRECEDENCE and token not in ("then", "else", "per", "means", "cites")


def operation(name: str, arguments: tuple[Term, ...]) -> Term:
    """The built-in operation that takes these arguments, or else a function term."""
    if len(arguments) == 1 and name in OPERATIONS and name not in ("min", "max"):
        return Unary(name, arguments[0])
    if (name in ("min", "max") and arguments[1:]) or (name == "round" and len(arguments) == 2):
        return Arithmetic((name,) * (len(arguments) - 1), arguments)
    return Function(name, arguments)


def as_call(tree: object) -> Function | None:
    """An operation that is written as a name and arguments, read as the theory's own name."""
    if type(tree) is Unary and tree.operator != "-":
        return Function(tree.operator, (tree.operand,))
    if type(tree) is Arithmetic and tree.operators[0] in OPERATIONS:
        return Function(tree.operators[0], tree.operands)
    return None
