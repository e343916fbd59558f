"""What the assistant is taught, taken from the prompts that any other model gets."""

import re
from typing import Literal, TypeAlias

from ankyra.llm.reader import prompt

Topic: TypeAlias = Literal["theories", "policies", "cases"]
_PROMPTS = {"theories": "notation", "policies": "policy", "cases": "case"}
_EXAMPLES = re.compile(r"(?:^    \S.*\n)+", re.MULTILINE)


def guide(topic: Topic) -> str:
    """Without what a prompt says of its own request: all before its first heading, and a heading that ends it."""
    text = prompt(_PROMPTS[topic])
    return re.sub(r"\n# .*\s*\Z", "", text[f"\n{text}".index("\n# ") :])


def examples(topic: Topic, *headings: str) -> str:
    """The first block of examples under each of these headings."""
    text = guide(topic)
    blocks = (_EXAMPLES.search(text, text.index(f"# {heading}")) for heading in headings)
    return "".join(re.sub(" {4,}", "   ", block[0]) for block in blocks if block).rstrip()
