"""Prints a policy's statements, so that parsing the text gives the same tree."""

from dataclasses import replace

from ankyra.logic.policy import is_label
from ankyra.logic.policy.syntax import Citation, Declared, PolicyStatement, Provision, Skip, SourceFile, Type
from ankyra.logic.printer import quoted, show, show_domain, show_unit, show_value


def show_statement(statement: PolicyStatement, between: str = " ") -> str:
    """Without a final full stop. `between` parts its clauses, and may hold a line break."""
    match statement:
        case SourceFile(path, digest):
            return f"source {quoted(path)}" + (f" digest {quoted(digest)}" if digest else "")
        case Skip(quotes, reason, is_unread):
            return f"{'unread' if is_unread else 'skip'} {_quotes(quotes, between)}{between}because {quoted(reason)}"
        case Provision(name, formula, default, overrides, citation):
            head = f"{'default ' * default}rule {_label(name)}"
            head += f" overrides {', '.join(map(show_value, overrides))}" if overrides else ""
            return f"{head}{_cites(citation, between)}:{between}{show(formula)}"
        case Declared(role, name, parameters, kind, optional, means, citation):
            listed = ", ".join(show_value(p.name) + ("" if p.type == Type() else _in(p.type)) for p in parameters)
            head = f"{'optional ' * optional}{role} {_label(name)}" + (f"({listed})" if listed else "")
            head += (_in(kind) if kind else "") + (f"{between}means {quoted(means)}" if means else "")
            return head + _cites(citation, between)
    return show(statement)


def show_rule(statement: PolicyStatement) -> str:
    """Without its citation."""
    return show_statement(replace(statement, citation=None) if type(statement) is Provision else statement)


def _label(name: str) -> str:
    return show_value(name) if is_label(show_value(name)) else quoted(name)


def _in(kind: Type) -> str:
    return f" in {show_domain(kind.domain)}" + (f" {show_unit(kind.unit)}" if kind.unit else "")


def _quotes(quotes: tuple[str, ...], between: str) -> str:
    return f",{between}".join(map(quoted, quotes))


def _cites(citation: Citation | None, between: str) -> str:
    if citation is None:
        return ""
    place = f"{between}at {quoted(citation.place)}" if citation.place else ""
    return f"{between}cites {_quotes(citation.quotes, between)}{place}"
