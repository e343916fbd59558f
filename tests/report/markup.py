"""A page as a flat list of its elements."""

from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Element:
    tag: str
    attributes: dict
    ancestors: list
    parts: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(self.parts)

    @property
    def words(self):
        return " ".join(self.text.split())

    @property
    def classes(self):
        return self.attributes.get("class", "").split()

    @property
    def is_folded(self):
        return any(each.tag == "details" and "open" not in each.attributes for each in self.ancestors)


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self._open = [], []
        self.feed(html)
        assert not self._open

    def handle_starttag(self, tag, attributes):
        self.elements.append(Element(tag, dict(attributes), self._open[:]))
        if tag not in ("meta", "base", "br"):
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag

    def handle_data(self, data):
        for element in self._open:
            element.parts.append(data)

    def all(self, selector, within=None):
        """Those that fit `tag.class.class`."""
        tag, *classes = selector.split(".")
        return [
            each
            for each in self.elements
            if tag in ("", each.tag)
            and set(classes) <= set(each.classes)
            and (within is None or any(ancestor is within for ancestor in each.ancestors))
        ]

    def words(self, selector, within=None):
        return [each.words for each in self.all(selector, within)]

    def target(self, link):
        (found,) = (each for each in self.elements if f"#{each.attributes.get('id')}" == link.attributes["href"])
        return found
