"""From a text and a question in words to a checked Result."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ankyra.engine import decide
from ankyra.inquiry.source import MAX_LENGTH, require_words, sentences, split_question
from ankyra.llm.budget import Budget
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError
from ankyra.logic.files import read_text
from ankyra.logic.problem import Meaning, meaning_of
from ankyra.reconcile import reconcile
from ankyra.result import Result, Unread

if TYPE_CHECKING:
    from ankyra.policy import Policy

BUILTIN = "builtin"
# A model's reply repeats the text as quotes, and has to fit in one completion.
MAX_LENGTH_FOR_MODEL = 50_000
MAX_READINGS = 32


def ask(
    text: str,
    question: str | None = None,
    *,
    theory: "Policy | str | os.PathLike[str] | None" = None,
    model: str | None = None,
    api_base: str | None = None,
    logic: str = "auto",
    hypotheses: bool | None = None,
    max_waves: int = 8,
    readings: int = 1,
    second_look: bool = True,
    narrate: bool = False,
    store: str | os.PathLike[str] | None = None,
    budget: Budget | None = None,
    timeout: float | None = 30,
    progress: Callable[[str], None] | None = None,
) -> Result:
    """Answers a question from a text, with a checked proof, or says why there is no answer.

    `question` is a question or a claim to test; left out, it is the one question in the text. `model` is a litellm
    name or "builtin"; left out, it is `ANKYRA_MODEL`, else "builtin". A model reads the text `readings` times, side by
    side. In each it is asked for a repair or for more at most `max_waves` times, and takes a `second_look` at what an
    answer rests on. `narrate` has it retell the proof. `store` is a folder to keep its replies in, and `budget` caps
    its calls and cost. `timeout` is the seconds that the solver has each time it runs. `progress` is given a short
    line before each call to the model.

    `theory` is a Policy or its file. The text is then one case, which the model reads in the policy's vocabulary, and
    with no question the policy's one output is asked for. `hypotheses` are off with a theory, and on without.

    Raises InputError for bad input, before any call, and ProviderError if the model's provider fails.
    """
    model = model_named(model, api_base)
    meaning = meaning_of(logic)
    check_counts(max_waves, readings, budget)
    Deadline(timeout)
    limit = MAX_LENGTH if model == BUILTIN else MAX_LENGTH_FOR_MODEL
    require_words("text", text, limit)
    case = None if theory is None else policy_for(theory, model, logic).inquire(text, question)
    if case:
        text, question = case.text, case.question
    elif question is None:
        text, question = split_question(text)
    require_words("question", question, limit)

    if model == BUILTIN:
        if narrate:
            raise InputError("narration needs a model; the built-in reader gives the steps alone")
        return _with_words(_ask_builtin(text, question, meaning, timeout), text, question)

    from ankyra.llm.cases import CaseSettings
    from ankyra.llm.consultation import Consultation
    from ankyra.llm.waves import Settings

    chosen = (logic, case is None if hypotheses is None else hypotheses, second_look, max_waves, timeout)
    settings = CaseSettings(*chosen, case.program, case.standing_query) if case else Settings(*chosen)
    api_base = (api_base or "").strip() or None
    consultation = Consultation(
        text, question, settings, model=model, api_base=api_base, store=store, budget=budget, progress=progress
    )
    result = _with_words(reconcile(consultation.read(readings)), text, question)
    return consultation.narrate(result) if narrate else result


def model_named(model: str | None, api_base: str | None) -> str:
    for name, setting in (("model", model), ("api_base", api_base)):
        if not isinstance(setting, str | None):
            raise InputError(f"{name} must be a string, not {type(setting).__name__}")
    return (model or "").strip() or os.environ.get("ANKYRA_MODEL", "").strip() or BUILTIN


def check_counts(max_waves: int, readings: int, budget: Budget | None) -> None:
    if type(max_waves) is not int or max_waves < 0:
        raise InputError(f"max_waves must be a whole number, 0 or more, not {max_waves!r}")
    if type(readings) is not int or not 1 <= readings <= MAX_READINGS:
        raise InputError(f"readings must be a whole number from 1 to {MAX_READINGS}, not {readings!r}")
    if not isinstance(budget, Budget | None):
        raise InputError(f"budget must be an ankyra.Budget, not {type(budget).__name__}")


def policy_for(theory: "Policy | str | os.PathLike[str]", model: str, logic: str) -> "Policy":
    from ankyra.logic.policy import is_policy
    from ankyra.policy import Policy

    if not isinstance(theory, Policy | str | os.PathLike):
        raise InputError(f"theory must be an ankyra.Policy or the name of its file, not {type(theory).__name__}")
    if isinstance(theory, Policy):
        policy = theory
    else:
        source = read_text(theory)
        policy = Policy.of_texts([(source, os.fspath(theory))]) if is_policy(source) else Policy("")
    if all(each.role != "input" for each in policy.program.signatures.values()):
        raise InputError(
            "the theory declares no input, so there is nothing for a case to give. Declare each, as in "
            '`input tenant(person) means "{person} is a tenant".` or `input weight in kg.`'
        )
    if logic != "auto":
        raise InputError("a policy has one meaning; leave `logic` out")
    if model == BUILTIN:
        raise InputError(
            "reading a case under a policy needs a model: name one with --model or ANKYRA_MODEL. With no model, "
            "`ankyra solve` takes a case as facts"
        )
    return policy


def _with_words(result: Result, text: str, question: str) -> Result:
    return result if result.proof else replace(result, unread=result.unread or Unread(text, ()), asked=question)


def _ask_builtin(text: str, question: str, meaning: Meaning, timeout: float | None) -> Result:
    from ankyra.english import Unreadable, read

    try:
        problem = read(text, question, meaning)
    except Unreadable as error:
        return Result.unreadable(str(error), text, (each for each in sentences(text) if each.text == error.sentence))
    return decide(problem, timeout)
