"""What must hold for any input at all, and the inputs that fuzzing starts from. A target raises only on a fault."""

import json
import re
from pathlib import Path

import ankyra
from ankyra.engine import decide
from ankyra.engine.policies import decide_case
from ankyra.logic.deadline import Deadline
from ankyra.logic.proof_reader import read_proof
from ankyra.report.terminal import render
from ankyra.result import Result
from ankyra.stored import check_stored
from tests.support import samples
from tests.support.questions import comparable

ROOT = Path(__file__).parent.parent.parent
SECONDS = 0.5


def _outcome(result):
    return comparable(result.reason or result.answer)


def _survives_storing(attempt):
    """Bad input is refused by name. Any other gives a result that can be shown, stored, and checked to the same end."""
    try:
        result = attempt()
    except ankyra.InputError as error:
        str(error).encode(errors="backslashreplace")
        return
    render(result)
    assert _outcome(check_stored(result.to_json())) == _outcome(result)


def _solving(syntax):
    return lambda text: _survives_storing(lambda: ankyra.solve(text, syntax=syntax, timeout=SECONDS))


def english(text):
    _survives_storing(lambda: ankyra.ask(text, model="builtin", timeout=SECONDS))


def check(text):
    """A proof is refused, or it establishes what solving its own premises afresh does."""
    try:
        claimed = Result.from_proof(read_proof(text), Deadline(SECONDS))
    except (ankyra.ProofError, ankyra.LimitError):
        return
    render(claimed)
    claimed.to_json()
    problem = claimed.proof.problem
    if any(premise.origin == "hypothesis" for premise in problem.premises):
        return  # `decide` would try without them first, and so answer another question.
    try:
        if problem.policy:
            fresh = decide_case(problem.policy, problem.premises, problem.question, problem.source, SECONDS)
        else:
            fresh = decide(problem, SECONDS)
    except ankyra.TheoryError:
        return  # The kernel need not meet a slip in a rule that the proof does not use.
    assert fresh.proof is None or _outcome(fresh) == _outcome(claimed), (_outcome(fresh), _outcome(claimed))


def stored(text):
    try:
        render(check_stored(text, SECONDS))
    except (ankyra.InputError, ankyra.ProofError, ankyra.LimitError):
        return


def _texts(pattern):
    return [file.read_text("utf-8") for file in sorted(ROOT.glob(pattern))]


def _in_the_manual(language):
    return [code for page in _texts("docs/*.md") for code in re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)]


def _theories(syntax, policies=False):
    written = (
        f"{theory}\n?- {query}." if query else theory
        for name, (theory, query, *options) in samples.PROBLEMS.items()
        if [*options, "ank"][0] == syntax and name.startswith("policy") == policies
    )
    return [*written, *(code for code in _in_the_manual(syntax) if ("input " in code) == policies)]


def _sentences():
    lines = _texts("tests/english/readings.txt")[0].splitlines()
    return [f"{line} Is Ann nice?" for line in lines if line[:1].isalpha()]


def _results():
    return [samples.result_of(name).to_json() for name in samples.NAMES]


def _proofs():
    results = [*_results(), *(ankyra.solve(theory).to_json() for theory in _in_the_manual("ank"))]
    return [json.dumps(proof) for result in results if (proof := json.loads(result)["proof"])]


def _policies():
    """The examples without their documents, once for each output."""
    texts = (
        re.sub(r"^(source|skip) .*(\n +.*)*", "", text, flags=re.MULTILINE)
        for text in _texts("examples/policies/*.ank")
    )
    outputs = re.compile(r"^output (\w+)(?:\(([^)]*)\))?", re.MULTILINE)
    return [
        f"{text}?- {name}({', '.join(f'?x{n}' for n, each in enumerate(arguments.split(',')) if each)})."
        for text in texts
        for name, arguments in outputs.findall(text)
    ]


# Each has a function of one text, and one that gives its first inputs.
TARGETS = {
    "notation": (_solving("ank"), lambda: [*_theories("ank"), *_texts("examples/*.ank")]),
    "policy": (_solving("ank"), lambda: [*_theories("ank", policies=True), *_policies()]),
    "datalog": (_solving("datalog"), lambda: [*_theories("datalog"), *_texts("examples/*.dl")]),
    "tptp": (_solving("tptp"), lambda: _theories("tptp")),
    "english": (english, lambda: [*samples.TEXTS.values(), *_sentences()]),
    "check": (check, _proofs),
    "stored": (stored, _results),
}
