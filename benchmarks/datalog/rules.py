"""Reads the workloads' rules, apart from Ankyra's parser, so that they can be written out for each peer."""

import re
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

_ATOM = re.compile(r"(not )?([a-z]\w*)\((.*)\)")
_CONDITION = re.compile(r"(?:[^,(){}]|\([^)]*\)|\{[^}]*\})+")
VARIABLE = re.compile(r"\b[A-Z]\w*\b")

# For each relation, whether each column is "int" or "string".
Types = dict[str, list[str]]


class Atom(NamedTuple):
    relation: str
    terms: list[str]


class Rule(NamedTuple):
    """A test is a left side, a comparison and a right side. Arithmetic stands in tests and heads, between spaces."""

    head: Atom
    present: list[Atom]
    absent: list[Atom]
    tests: list[tuple[str, str, str]]


def parse(source: str) -> list[Rule]:
    rules = []
    for statement in filter(str.strip, source.split(".")):
        head, body = " ".join(statement.split()).split(" :- ")
        rule = Rule(_atom(head), [], [], [])
        for condition in map(str.strip, _CONDITION.findall(body)):
            if _ATOM.fullmatch(condition):
                (rule.absent if condition.startswith("not ") else rule.present).append(_atom(condition))
            else:
                left, comparison, right = re.split(" (!=|<=|>=|<|>|=) ", condition, maxsplit=1)
                rule.tests.append((left, comparison, right))
        rules.append(rule)
    return rules


def _atom(text: str) -> Atom:
    relation, terms = text.removeprefix("not ").removesuffix(")").split("(")
    return Atom(relation, terms.split(", "))


def derived_types(rules: list[Rule], inputs: Mapping[str, list[str]]) -> Types:
    """The types of the relations that rules conclude. A term that no atom binds is a number, or a quoted string."""
    types = dict(inputs)
    while ready := [r for r in rules if r.head.relation not in types and all(a.relation in types for a in r.present)]:
        for rule in ready:
            bound = {t: kind for a in rule.present for t, kind in zip(a.terms, types[a.relation], strict=True)}
            types[rule.head.relation] = [bound.get(t, "string" if '"' in t else "int") for t in rule.head.terms]
    return {rule.head.relation: types[rule.head.relation] for rule in rules}


def strata(rules: list[Rule]) -> Iterator[dict[str, list[Rule]]]:
    """The rules by head, in groups of relations that depend on each other, each after the groups that it needs."""
    by_head: dict[str, list[Rule]] = {}
    for rule in rules:
        by_head.setdefault(rule.head.relation, []).append(rule)
    needs = {
        head: {atom.relation for rule in group for atom in rule.present + rule.absent if atom.relation in by_head}
        for head, group in by_head.items()
    }
    reaches = {}
    for head in by_head:
        reaches[head] = found = {head}
        while more := set().union(*map(needs.get, found)) - found:
            found |= more
    group_of = {head: tuple(sorted(o for o in reaches[head] if head in reaches[o])) for head in by_head}
    graph = {g: sorted({group_of[need] for head in g for need in needs[head]} - {g}) for g in group_of.values()}
    for group in TopologicalSorter(graph).static_order():
        yield {head: by_head[head] for head in group}
