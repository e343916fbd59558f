"""A result of each kind."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import ankyra
from ankyra.logic.printer import quoted

EXAMPLES = Path(__file__).parents[2] / "examples"
CHILD = "born = 2020-01-01. today = 2024-03-01. weight = 22 lb."
RETURN = "category = {}. price = 100 USD. delivered = 2024-02-01. returned = {}. opened. not member."


def policy(name, case, query):
    return ankyra.Policy.load(EXAMPLES / f"policies/{name}.ank").solve(case, query)


def theory(name, **options):
    return ankyra.solve((EXAMPLES / name).read_text("utf-8"), **options)


def with_hypothesis():
    text = "Tweety is a canary. The weather is lovely. All birds have feathers. Rex is a dog."
    inquiry = ankyra.Inquiry(text, "Does Tweety have feathers?")
    inquiry.propose("canary(tweety)", "Tweety is a canary.")
    inquiry.propose("bird(?x) => has_feathers(?x)", "All birds have feathers.")
    inquiry.propose("dog(rex)", "Rex is a dog.")
    inquiry.set_aside("The weather is lovely.", "it is small talk")
    inquiry.solve("has_feathers(tweety)")
    inquiry.propose("canary(?x) => bird(?x)")
    return replace(inquiry.solve("has_feathers(tweety)"), narration="Tweety is a bird, and so has feathers.")


def half_read(query):
    inquiry = ankyra.Inquiry("Rex is a dog. Rex never barks.", "Is Rex a dog?" if "dog" in query else "Is Rex a cat?")
    inquiry.propose("dog(rex)", "Rex is a dog.")
    return inquiry.solve(query)


def chain(length):
    rules = "".join(f"p{n} => p{n + 1}. " for n in range(length))
    return ankyra.solve(f"p0. {rules}", f"p{length}", timeout=None)


_MAKERS = {
    "text": lambda: ankyra.ask("Anne is nice. Bob is big. All nice people are cold. Is Anne cold?"),
    "open": lambda: ankyra.ask("Anne is nice. All big people are cold. Is Anne cold?"),
    "unreadable": lambda: ankyra.ask("Anne is nice. Yesterday, alas, it had been raining. Is Anne nice?"),
    "hypothesis": with_hypothesis,
    "half_read": lambda: half_read("dog(rex)"),
    "half_read_open": lambda: half_read("cat(rex)"),
    "limit": lambda: ankyra.Result.unanswered("limit", "the memory ran out"),
    "aggregate": lambda: theory("refunds.ank"),
    "puzzle": lambda: theory("lockers.ank"),
    "example": lambda: theory("lockers.ank", query="could locker_of(nita) = 3"),
    "arithmetic": lambda: ankyra.solve("var a, c in int. a + c = 30. 12.5 * a + 4 * c = 222.", "a"),
    "inconsistent": lambda: ankyra.solve("p. p => q. not q.", "p"),
    "chain": lambda: chain(15),
    "refund": lambda: policy("refunds", RETURN.format("electronics", "2024-02-20"), "refund"),
    "overridden": lambda: policy("refunds", RETURN.format("software", "2024-02-20"), "refund"),
    "late": lambda: policy("refunds", RETURN.format("clothing", "2024-04-20"), "returnable"),
    "broken": lambda: policy("refunds", RETURN.format("clothing", "2023-04-20"), "returnable"),
    "missing": lambda: policy("dosing", CHILD, "may_give"),
    "tie": lambda: ankyra.solve(
        "input n in int. output f in int. rule a: n < 5 => f = 1. rule b: n > 2 => f = 2. n = 3."
    ),
    "uncited": lambda: ankyra.Policy(
        'input a. output b. rule r cites "If a, then b.": a => b.', "If a, then b. Never on a Sunday."
    ).solve("a."),
}
KINDS = list(_MAKERS)


@cache
def sample(kind):
    return _MAKERS[kind]()


ATTACK = (
    "</title></pre></bdi></div>\"'><script>document.title=1</script><img src=spy.png onerror=alert(1)>"
    "<style>*{display:none}</style>{{7*7}}&amp;\x1b[2J\u202e\u200f\U000e0041"
)


def hostile():
    """Results with the attack wherever a user or a model can put words."""
    name = quoted(ATTACK)
    inquiry = ankyra.Inquiry(f"Rex is a dog. So {ATTACK} it goes.", f"Is Rex a cat, {ATTACK}?")
    inquiry.propose("dog(rex)", "Rex is a dog.")
    for sentence in inquiry.unread():
        inquiry.set_aside(sentence.text, ATTACK)
    rules = f"optional input a. output b. rule r cites {name} at {name}: not a => b."
    return [
        replace(inquiry.solve("cat(rex)"), narration=ATTACK),
        ankyra.ask(f"So {ATTACK} it goes.", "Is it raining?"),
        ankyra.solve(f"p({name}). q(b). p(?x) & unless q(?x) => r(?x).", "r(?x)"),
        ankyra.solve(f"sort s = {{{name}, b}}. var f(s) in s.", "could f(b) = b"),
        ankyra.Policy(rules, ATTACK).solve(""),
        ankyra.Policy("input a(x). output b. a(" + name + ") => b.").solve(""),
        ankyra.Result.unanswered("limit", f"{ATTACK}\ud800"),
    ]
