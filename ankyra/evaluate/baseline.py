"""The model alone, with no solver and no proof: what Ankyra has to beat."""

import re
from typing import Any

from ankyra.evaluate.answering import Method, Outcome, logic_needed
from ankyra.evaluate.examples import UNKNOWN, Example, as_label, as_number
from ankyra.llm.provider import Provider
from ankyra.llm.reader import as_data
from ankyra.logic.errors import LimitError

_INSTRUCTIONS = """\
The user sends a JSON object with a text, and with a question unless the text holds it. Work it out step by step.
End with a line of the form "Answer: X", where X is only one of these:
- the letter of the right option, if options are given;
- a number, with no unit, if a number is asked for;
- for a claim or a yes-or-no question: yes if it follows from the text, no if its denial follows, and otherwise unknown;
- for any other question, the names that answer it, with semicolons between them."""
_ANSWER_LINE = re.compile(r"\bAnswer[*_\s]*:(.*)", re.IGNORECASE)
_LEADING = re.compile(r"\(?(?:([A-Z])[).](?=\s|\Z)|[$€£]?(-?[\d.,/]*\d)|((?i:yes|no|true|false|unknown))(?=[,.:;]|\Z))")


def model_alone(logic: str | None, timeout: float, model: str, api_base: str | None, **settings: Any) -> Method:
    def answer(example: Example) -> Outcome:
        provider = Provider(model, api_base, **settings)
        problem = as_data({"text": example.text, "question": example.question})
        messages = [{"role": "system", "content": _INSTRUCTIONS}, {"role": "user", "content": problem}]
        stated: dict[str, Any]
        try:
            stated = _read(provider.complete(messages, lambda _: None))
        except LimitError as error:
            stated = {"reason": "limit", "detail": str(error)}
        if needed := logic_needed(example, logic, timeout):
            stated["logic"] = needed
        return Outcome(example, usage=provider.usage, **stated)

    return answer


def _read(reply: str) -> dict[str, Any]:
    """A baseline that lost marks for bold type or a dollar sign would flatter Ankyra."""
    lines = _ANSWER_LINE.findall(reply)
    answer = re.sub(r"\\boxed|\\text|[*`{}\\]", "", lines[-1] if lines else "").strip(" _\"'$\r")
    if (leading := _LEADING.match(answer)) and (not leading[2] or as_number(leading[2]) is not None):
        answer = leading[1] or leading[2] or leading[3]
    if not (answer := answer.removesuffix(".")):
        return {"reason": "unreadable", "detail": 'the reply has no line "Answer: ..."'}
    return {"reason": "independent"} if as_label(answer) == UNKNOWN else {"status": "unchecked", "answer": answer[:200]}
