"""What the reader of a case is shown of a policy: its names, and none of its rules."""

from dataclasses import replace

from ankyra.logic.policy.kinds import Signature
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.rules import subject_of
from ankyra.logic.printer import show, show_value
from ankyra.logic.syntax import Atom, Sort, Variable
from ankyra.logic.walk import constants

MAX_NAMES = 1000


def vocabulary_of(program: PolicyProgram) -> dict[str, object]:
    signatures = program.signatures.values()
    rules = [rule for group in program.rules.values() for rule in group]
    trees = [part for rule in rules for part in (rule.body, rule.gives, *rule.arguments)]
    trees += [term for fact in program.facts if (said := subject_of(fact.statement)) for term in said[0].arguments]
    names = dict.fromkeys(value for tree in trees for value in constants(tree) if isinstance(value, str))
    return {
        "sorts": [show(each) for each in program.statements if isinstance(each, Sort)],
        "inputs": [_entry(program, each) for each in signatures if each.role == "input"],
        "concluded": [_entry(program, each) for each in signatures if each.role != "input"],
        "names": [show_value(name) for name in names][:MAX_NAMES],
    }


def _entry(program: PolicyProgram, signature: Signature) -> dict[str, str]:
    declared, rules = signature.declared, program.rules.get(signature.name, [])
    cited = [each for each in (declared and declared.citation, *(program.citation(r.index) for r in rules)) if each]
    if declared:
        written = show_statement(replace(declared, means=None, citation=None))
    else:
        pairs = enumerate(rules[0].arguments, 1)
        terms = tuple(term if isinstance(term, Variable) else Variable(f"?x{at}") for at, term in pairs)
        written = f"derived {show(Atom(signature.name, terms))}"
    means = declared and declared.means
    entry = {
        "declared": written,
        "means": means,
        "cites": None if means or not cited else " … ".join(cited[0].quotes),
        "at": "; ".join(dict.fromkeys(each.place for each in cited if each.place)),
    }
    return {field: words for field, words in entry.items() if words}
