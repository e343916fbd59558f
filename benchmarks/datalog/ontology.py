"""A university ontology after LUBM (Guo, Pan and Heflin, 2005): 86 rules over a million facts about named things."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

_KINDS_OF = {
    "professor": ["full_professor", "associate_professor", "assistant_professor", "chair", "dean"],
    "faculty": ["professor", "lecturer", "postdoc"],
    "staff": ["clerk", "technician"],
    "employee": ["faculty", "staff"],
    "student": ["undergraduate", "graduate", "research_assistant"],
    "person": ["employee", "student", "teaching_assistant", "director"],
    "organisation": ["university", "department", "research_group"],
    "course": ["basic_course", "graduate_course"],
    "work": ["course", "publication"],
    "article": ["journal_article", "conference_paper"],
    "publication": ["article", "book"],
}
_CASES_OF = {
    "degree_from": ["first_degree_from", "masters_from", "doctorate_from"],
    "works_for": ["head_of", "employed_by"],
    "member_of": ["works_for", "enrolled_in"],
    "part_of": ["unit_of"],
}
_INVERSES = {"has_member": "member_of", "has_alumnus": "degree_from", "wrote": "author", "taught_by": "teaches"}
_ENDS = {
    "advisor": ("person", "professor"),
    "teaches": ("faculty", "course"),
    "takes": ("student", "course"),
    "assists": ("teaching_assistant", "course"),
    "author": ("publication", "person"),
    "degree_from": ("person", "university"),
    "member_of": ("person", "organisation"),
    "part_of": ("organisation", "organisation"),
    "first_degree_from": ("person", "university"),
    "masters_from": ("person", "university"),
    "doctorate_from": ("person", "university"),
    "head_of": ("employee", "organisation"),
}
_JOINS = """
part_of(X, Z) :- part_of(X, Y), unit_of(Y, Z).
chair(X) :- head_of(X, Y), department(Y).
dean(X) :- head_of(X, Y), institution(Y).
director(X) :- head_of(X, Y), research_group(Y).
university(X) :- institution(X).
employee(X) :- works_for(X, Y).
research_assistant(X) :- graduate(X), employed_by(X, Y), research_group(Y).
reachable_by(X, E) :- person(X), email(X, E).
affiliated(X, U) :- member_of(X, D), part_of(D, U), university(U).
stayed_on(X, U) :- graduate(X), affiliated(X, U), first_degree_from(X, U).
learns_from(X, Y) :- takes(X, C), teaches(Y, C).
taught_by_advisor(X, Y, C) :- advisor(X, Y), teaches(Y, C), takes(X, C).
wrote_with_advisor(X, P) :- advisor(X, Y), author(P, X), author(P, Y).
coauthor(X, Y) :- author(P, X), author(P, Y), X != Y.
chair_of(X, U) :- chair(X), head_of(X, D), unit_of(D, U).
advanced(X) :- student(X), takes(X, C), graduate_course(C).
published(X) :- faculty(X), wrote(X, P), article(P).
tutors(X, Y) :- assists(X, C), takes(Y, C).
colleague_of_chair(X) :- chair(Y), head_of(Y, D), works_for(X, D).
home_grown(X) :- faculty(X), affiliated(X, U), doctorate_from(X, U).
"""
RULES = _JOINS + "\n".join(
    [
        *(f"{wide}(X) :- {narrow}(X)." for wide, kinds in _KINDS_OF.items() for narrow in kinds),
        *(f"{wide}(X, Y) :- {narrow}(X, Y)." for wide, cases in _CASES_OF.items() for narrow in cases),
        *(f"{inverse}(Y, X) :- {link}(X, Y)." for inverse, link in _INVERSES.items()),
        *(f"{kind}({v}) :- {link}(X, Y)." for link, ends in _ENDS.items() for kind, v in zip(ends, "XY", strict=True)),
    ]
)

# How many things of each kind a department has.
_SIZES = {
    "full_professor": 8,
    "associate_professor": 12,
    "assistant_professor": 10,
    "lecturer": 6,
    "postdoc": 4,
    "clerk": 3,
    "technician": 3,
    "undergraduate": 400,
    "graduate": 120,
    "research_group": 15,
    "department": 1,
    "basic_course": 55,
    "graduate_course": 50,
    "journal_article": 150,
    "conference_paper": 200,
    "book": 20,
}
_PROFESSORS = ("full_professor", "associate_professor", "assistant_professor")
_TEACHERS = (*_PROFESSORS, "lecturer")
_PAPERS = ("journal_article", "conference_paper", "book")
# A relation, the kinds of its subjects, how many links each has, and the kinds of its objects in the same department.
_LINKS = [
    ("employed_by", (*_TEACHERS, "postdoc", "clerk", "technician"), 1, ("department",)),
    ("employed_by", ("graduate",), 0.3, ("research_group",)),
    ("enrolled_in", ("undergraduate", "graduate"), 1, ("department",)),
    ("head_of", ("full_professor",), 0.3, ("department", "research_group")),
    ("unit_of", ("research_group",), 1, ("department",)),
    ("teaches", _TEACHERS, 3, ("basic_course", "graduate_course")),
    ("takes", ("undergraduate",), 3, ("basic_course",)),
    ("takes", ("graduate",), 2, ("graduate_course",)),
    ("assists", ("graduate",), 0.25, ("basic_course",)),
    ("advisor", ("graduate",), 1, _PROFESSORS),
    ("advisor", ("undergraduate",), 0.2, _PROFESSORS),
    ("author", _PAPERS, 1, _TEACHERS),
    ("author", _PAPERS, 1, ("graduate",)),
]


def named(prefix: str, numbers: Any) -> Any:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def universities(random: Generator, scale: float) -> dict[str, list[Any]]:
    departments = max(int(200 * scale), 1)
    things = {kind: named(f"{kind}_", np.arange(departments * size)) for kind, size in _SIZES.items()}
    institutions = named("university_", np.arange(departments // 20 + 1))
    pairs: dict[str, list[tuple[Any, Any]]] = {}
    for relation, subject_kinds, links, object_kinds in _LINKS:
        for kind in subject_kinds:
            subjects = (np.arange(int(len(things[kind]) * links)) / links).astype(int)
            chosen = random.integers(0, len(object_kinds), len(subjects))
            for at, other in enumerate(object_kinds):
                linked = subjects[chosen == at]
                objects = linked // _SIZES[kind] * _SIZES[other] + random.integers(0, _SIZES[other], len(linked))
                pairs.setdefault(relation, []).append((things[kind].take(linked), things[other].take(objects)))
    pairs["unit_of"].append((things["department"], institutions.take(np.arange(departments) // 20)))
    for degree, kinds in (("first_degree_from", ("graduate",)), ("masters_from", ()), ("doctorate_from", ())):
        holders = pa.concat_arrays([things[kind] for kind in (*_TEACHERS, *kinds)])
        pairs[degree] = [(holders, institutions.take(random.integers(0, len(institutions), len(holders))))]
    people = pa.concat_arrays([things[kind] for kind in (*_TEACHERS, "undergraduate", "graduate")])
    pairs["email"] = [(people, pc.binary_join_element_wise(people, "campus.example", "@"))]
    data = {relation: list(map(pa.concat_arrays, zip(*parts, strict=True))) for relation, parts in pairs.items()}
    return data | {kind: [names] for kind, names in things.items()} | {"institution": [institutions]}
