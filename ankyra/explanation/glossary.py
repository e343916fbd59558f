"""Words a policy's formulas by what its declarations say that their names mean."""

import re
from datetime import date
from typing import Any

from ankyra.explanation.wording import Wording
from ankyra.kernel.policy import Ruling
from ankyra.kernel.policy.case import standing
from ankyra.kernel.policy.judging import Cause, State
from ankyra.kernel.verdict import Verdict
from ankyra.logic import syntax as s
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Provision
from ankyra.logic.printer import show, show_value
from ankyra.logic.proof import Pattern
from ankyra.logic.walk import rebuild
from ankyra.logic.wording import HAS_A_VALUE, Phrase, clause, in_english, listed, question_in_english, term_in_english

ANYTHING = s.Variable("?")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_COMPARISONS = {
    "name": {"=": "is", "!=": "is not"},
    "date": {
        "=": "is",
        "!=": "is not",
        "<": "is before",
        "<=": "is on or before",
        ">": "is after",
        ">=": "is on or after",
    },
}


class Glossary(Wording):
    def __init__(self, program: PolicyProgram) -> None:
        self._program = program

    def statement(self, statement: Any) -> str:
        """A rule or a fact in English."""
        if type(statement) is s.Complete and not statement.arity:
            return f"it is not true that {self.clause(s.Atom(statement.predicate))}, unless the case says so"
        return in_english(self._phrased(statement.formula if type(statement) is Provision else statement))

    def question(self, question: s.Question) -> str:
        return question_in_english(self._phrased(self._program.asked(question).written))

    def findings(self, verdict: Verdict) -> dict[str, Any]:
        ruling = verdict.findings
        assert isinstance(ruling, Ruling)
        if ruling.argument.outcome == "value" and ruling.asked.kind:
            return {"unit": ruling.asked.kind.spelling}
        return {"detail": self.refusal(ruling), "missing": self._missing(ruling.causes)} if verdict.reason else {}

    def refusal(self, ruling: Ruling) -> str:
        """Why there is no answer."""
        if clash := ruling.case.clash:
            return f"the case gives both {show(clash[0].statement)} and {show(clash[1].statement)}"
        if ruling.violation:
            return f"the case breaks {self._program.name_of(ruling.violation[0].index)}"
        missing = self._missing(ruling.causes)
        parts = [f"the case does not give {listed(missing)}"] if missing else []
        for kind, subject, pattern in ruling.causes:
            if kind == "tie":
                claims = standing(ruling.case.claims[subject, pattern])
                rules = list(dict.fromkeys(self._program.name_of(each.rule.index) for each in claims if not each.doubt))
                verb = "disagree" if rules[1:] else "disagrees with itself"
                parts.append(f"{listed(rules)} {verb} about {self.label(subject, pattern)}")
            elif kind != "missing":
                parts.append(subject if kind == "fault" else f"no rule gives {self.label(subject, pattern)} a value")
        if checks := list(dict.fromkeys(self._program.name_of(rule.index) for rule in ruling.untested)):
            parts.append(f"so {listed(checks)} cannot be checked")
        return "; ".join(parts)

    def clause(self, formula: s.Formula) -> str:
        return clause(self._phrased(formula))

    def term(self, term: s.Term) -> str:
        return term_in_english(self._phrased(term))

    def fact(self, name: str, pattern: Pattern, state: State = True) -> s.Formula:
        """That the row holds, does not, or has this value, with the declared units."""
        signature = self._program.signatures[name]
        columns = zip(signature.columns, pattern, strict=True)
        terms = tuple(ANYTHING if value is None else kind.written(value) for kind, value in columns)
        if state is None or state is True or signature.value is None:
            return s.Atom(name, terms) if state else s.Not(s.Atom(name, terms))
        return s.Compare("=", s.Function(name, terms) if terms else name, signature.value.written(state))

    def label(self, name: str, pattern: Pattern) -> str:
        """`weight`, or `born(ann)`."""
        return show(self.fact(name, pattern)) if any(value is not None for value in pattern) else show_value(name)

    def _missing(self, causes: tuple[Cause, ...]) -> tuple[str, ...]:
        """Where all of a list is wanted, its single rows are not named as well."""
        causes = tuple(cause for cause in causes if cause.kind == "missing")
        whole = {cause.subject for cause in causes if all(value is None for value in cause.pattern)}
        return tuple(dict.fromkeys(self.label(c.subject, () if c.subject in whole else c.pattern) for c in causes))

    def _base(self, term: s.Term) -> str | None:
        """Whether it is a name, a date or a number, where that shows without the rest of its rule."""
        if type(term) is s.Arithmetic:
            first, *others = map(self._base, term.operands)
            is_moved = set(term.operators) <= {"+", "-"} and first == "date" and set(others) == {"number"}
            return "date" if is_moved else None
        name = term.name if type(term) is s.Function else term
        if type(name) is str and (signature := self._program.signatures.get(name)) and signature.value:
            return signature.value.base
        if isinstance(term, str | date):
            return "name" if isinstance(term, str) else "date"
        return "number" if isinstance(term, s.Value | s.Quantity) else None

    def _compared(self, comparison: s.Compare) -> s.Formula:
        sides = comparison.left, comparison.right
        bases = set(map(self._base, sides)) - {None}
        if len(bases) != 1 or not (words := _COMPARISONS.get(str(*bases), {}).get(comparison.operator)):
            return rebuild(comparison, self._phrased)
        return s.Atom(Phrase(f" {words} ".join(map(self.term, sides))), sides)

    def _phrased(self, tree: Any) -> Any:
        if type(tree) is s.Compare:
            return self._compared(tree)
        name = tree.predicate if type(tree) is s.Atom else tree.name if type(tree) is s.Function else tree
        signature = self._program.signatures.get(name) if type(name) is str else None
        terms: tuple[s.Term, ...] = getattr(tree, "arguments", ())
        if signature is None or len(terms) != len(signature.columns) or not (signature.value or type(tree) is s.Atom):
            if type(tree) is s.Function and len(terms) == 2 and name in ("age", "years_between", "months_between"):
                unit = "months" if name == "months_between" else "years"
                return self._phrase(f"the whole {unit} from {self.term(terms[0])} to {self.term(terms[1])}", tree)
            return rebuild(tree, self._phrased)
        means = signature.declared and signature.declared.means
        named = dict(zip(signature.parameters, terms, strict=False))
        # Words that leave an argument out would hide part of the formula.
        if means and set(_PLACEHOLDER.findall(means)) == named.keys():
            words = _PLACEHOLDER.sub(lambda found: self.term(named[found[1]]), means)
        elif signature.value and type(tree) is s.Atom:
            words = term_in_english(s.Function(name, terms) if terms else name)
        else:
            return rebuild(tree, self._phrased)
        return self._phrase(words + HAS_A_VALUE if signature.value and type(tree) is s.Atom else words, tree)

    def _phrase(self, words: str, tree: Any) -> s.Atom | s.Function:
        """The arguments stay, so that their variables are still seen to be free."""
        return (s.Atom if type(tree) is s.Atom else s.Function)(Phrase(words), getattr(tree, "arguments", ()))
