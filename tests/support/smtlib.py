"""Runs an exported script, and reads its results as the script's own comments say to."""

import re
from fractions import Fraction

import cvc5
import z3

from ankyra.logic.parser import parse_term
from ankyra.logic.values import exact
from tests.support.questions import UndecidedError
from tests.support.z3_peer import ask_z3


def run_z3(script, seconds=2):
    context = z3.Context()
    try:
        return z3.Z3_eval_smtlib2_string(context.ref(), f"(set-option :timeout {int(1000 * seconds)}){script}")
    except z3.Z3Exception as error:
        # It holds all that was printed. `get-value` is an error where there is no solution.
        return error.value.decode()


def run_cvc5(script, seconds=2):
    solver = cvc5.Solver(terms := cvc5.TermManager())
    options = {"incremental": "true", "finite-model-find": "true", "strict-parsing": "true"}
    for option, value in (*options.items(), ("tlimit-per", str(int(1000 * seconds)))):
        solver.setOption(option, value)
    parser = cvc5.InputParser(solver, symbols := cvc5.SymbolManager(terms))
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "export")
    printed = []
    while not (command := parser.nextCommand()).isNull():
        printed.append(command.invoke(solver, symbols))
    return "".join(printed)


def outcome_of(script, run):
    """In the words of `tests.support.outcomes`."""
    printed = run(script).split("\n", script.count("\n(check-sat)"))
    *verdicts, rest = printed
    assert set(verdicts) <= {"sat", "unsat", "unknown"}, printed
    if "unknown" in verdicts:
        raise UndecidedError("unknown")
    facts = " ".join(f"{v}({n}). not {'un' * (v == 'sat')}sat({n})." for n, v in enumerate(verdicts, 1))
    lines = re.findall(r"^;     (.*)  <-  (.*)$", script, re.MULTILINE)
    holding = [outcome for outcome, condition in lines if ask_z3(facts, condition) == "yes"]
    if holding[:1] == ["inconsistent"]:
        return "inconsistent"
    if "the one option" in script:
        return holding[0] if len(holding) == 1 else "ambiguous"
    if "each binding" in script:
        rows = (dict(pair.split(" = ") for pair in line.split(", ")) for line in holding)
        return [{name: parse_term(value) for name, value in row.items()} for row in rows]
    if holding[0].startswith("the value of "):
        return ask_z3(facts, holding[0].removeprefix("the value of "))
    return _printed_value(rest) if holding[0] == "what the last check prints" else holding[0]


def _printed_value(text):
    stack = [[]]
    for token in re.findall(r"[()]|\|[^|]*\||[^\s()]+", text):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    values = tuple(_value(value) for _, value in stack[0][0])
    return values if values[1:] else values[0]


def _value(printed):
    match printed:
        case ["-", number]:
            return -_value(number)
        case ["/", above, below]:
            return exact(Fraction(_value(above), _value(below)))
    return printed[1:] if printed[0] == "$" else exact(Fraction(printed))
