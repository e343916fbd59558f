"""Every feature through the library, the command line and MCP, at a usual size and at ten times that."""

import csv
import gc
import json
import os
import re
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir, contextmanager
from functools import cache, partial
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Thread
from time import process_time
from typing import Any, NamedTuple

import click
from anyio.from_thread import start_blocking_portal
from mcp import Client

import ankyra
from ankyra.mcp.library import Library
from ankyra.mcp.server import build
from ankyra.mcp.tools import MAX_AT_ONCE
from benchmarks.arithmetic import sparse_system
from benchmarks.batch import TRAITS, names, problems
from benchmarks.policies import EXAMPLES, dosing
from tests.llm import scripted

# Ten times the input may take this many times as long. Times under the floor are too short to compare.
ALLOWED_GROWTH, FLOOR = 25, 0.01
_WAYS = "Library", "Command", "MCP"
_SEEDS = count()


class Job(NamedTuple):
    """The ways to do one thing, and a pattern for what each must give. `tools` takes a function that calls one."""

    expected: str
    library: Callable[[], object] | None
    command: list[Any] | None = None
    tools: Callable[[Callable[..., str]], str] | None = None
    served: tuple[str, ...] = ()


def _file(name, text):
    Path(name).write_text(text)
    return name


def _says(answer):
    return rf"(?im)^(answer: +)?{re.escape(str(answer))}\b"


def _id(reply):
    return re.search(r" ID: (\S+)", reply)[1]


def _story(random, size):
    """Sentences with their formulas. Whether the first person has the last trait turns on every rule."""
    people, traits = names(random, size // 3), random.sample(TRAITS, 7)
    pairs = {
        f"All {traits[n]} people are {traits[n + 1]}.": f"{traits[n]}(?x) => {traits[n + 1]}(?x)" for n in range(6)
    }
    pairs[f"{people[0].title()} is {traits[0]}."] = f"{traits[0]}({people[0]})"
    while len(pairs) < size:
        (one, other), trait, verb = random.sample(people, 2), random.choice(traits), random.choice(["likes", "visits"])
        told = [(f"is {trait}", f"{trait}({other})"), (f"{verb} {one.title()}", f"{verb}({other}, {one})")]
        words, formula = random.choice(told)
        pairs[f"{other.title()} {words}."] = formula
    sentences = dict(random.sample(list(pairs.items()), size))
    return sentences, f"Is {people[0].title()} {traits[-1]}?", f"{traits[-1]}({people[0]})"


def _ask(random, size):
    sentences, question, _ = _story(random, size)
    text = " ".join([*sentences, question])
    command = ["ask", _file("text.txt", text), "--model", "builtin"]
    return Job(_says("yes"), lambda: ankyra.ask(text, model="builtin").answer, command)


def _inquiry(random, size):
    sentences, question, query = _story(random, size)
    text, statements = " ".join(sentences), [{"formula": f, "quote": quote} for quote, f in sentences.items()]

    def library():
        inquiry = ankyra.Inquiry(text, question)
        for each in statements:
            inquiry.propose(**each)
        return inquiry.solve(query).answer

    def tools(call):
        inquiry = _id(call("open_inquiry", text=text, question=question))
        for start in range(0, size, MAX_AT_ONCE):
            call("propose", inquiry=inquiry, statements=statements[start : start + MAX_AT_ONCE])
        return call("solve", inquiry=inquiry, query=query)

    return Job(_says("yes"), library, None, tools)


def _rules(random, size, start="stated"):
    """A chain of rules with exceptions. The proof needs half of the theory."""
    kinds, things = names(random, size // 2), names(random, size // 10 + 1)
    lines = [f"{kinds[n - 1]}(?x) & unless exempt(?x, {n}) => {kinds[n]}(?x)." for n in range(1, len(kinds))]
    lines += [f"exempt({random.choice(things[1:])}, {random.randrange(len(kinds))})." for _ in kinds]
    lines += [f"stated(?x) => {kinds[0]}(?x).", f"{start}({things[0]}).", f"stated({things[1]})."]
    return "\n".join(random.sample(lines, len(lines))), f"{kinds[-1]}({things[0]})", "yes"


def _datalog(random, size):
    """Who is above whom in a random tree."""
    staff = names(random, size)
    facts = [f"boss({staff[random.randrange(n)]}, {staff[n]})." for n in range(1, size)]
    rules = ["above(X, Y) :- boss(X, Y).", "above(X, Z) :- above(X, Y), boss(Y, Z)."]
    return "\n".join([*facts, *rules]), f"above({staff[0]}, {staff[-1]})", "yes", "datalog"


def _first_order(random, size):
    """Each kind of thing is of one of two later kinds, and something is of the first."""
    kinds = names(random, size)
    lines = [
        f"forall x ({kind}(x) => {' | '.join(f'{each}(x)' for each in random.choices(kinds[n + 1 : n + 5], k=2))})."
        for n, kind in enumerate(kinds[:-1])
    ]
    lines += [f"exists x {kinds[0]}(x).", f"forall x ({kinds[-1]}(x) => exists y owns(x, y))."]
    return "\n".join(random.sample(lines, len(lines))), "exists x exists y owns(x, y)", "yes"


def _puzzle(random, size):
    """People to put in four rooms, with three clues for each that keep two apart."""
    people = names(random, size)
    rooms = {person: n % 4 + 1 for n, person in enumerate(people)}
    pairs = (random.sample(people, 2) for _ in range(5 * size))
    apart = [(one, other) for one, other in pairs if rooms[one] != rooms[other]]
    lines = [f"sort person = {{{', '.join(people)}}}. sort place = 1..4. var room(person) in place."]
    lines += [f"room({one}) != room({other})." for one, other in apart[: 3 * size]]
    return "\n".join(lines), f"could room({people[0]}) = 3", "yes"


def _arithmetic(random, size):
    return sparse_system(size, random.random(), whole_solution=True)[1:4]


def _solved(theory, query, answer, syntax="ank"):
    command = ["solve", _file("theory.txt", theory), "--query", query, "--syntax", syntax]
    return Job(
        _says(answer),
        lambda: ankyra.solve(theory, query, syntax).answer,
        command,
        lambda call: call("solve_theory", theory=theory, query=query, syntax=syntax),
    )


def _solve(make):
    return lambda random, size: _solved(*make(random, size))


def _stored(random, size):
    result = ankyra.solve(*_rules(random, size)[:2])
    return result, _file("result.json", result.to_json())


def _check(random, size):
    file = _stored(random, size)[1]
    text = Path(file).read_text()
    return Job(
        _says("yes"),
        lambda: ankyra.check(json.loads(text)["proof"]).answer,
        ["check", file],
        lambda call: call("check", result=text),
    )


def _to_json(random, size):
    theory, query, _ = _rules(random, size)
    command = ["solve", _file("theory.ank", theory), "--query", query, "--json"]
    return Job('"answer": ?"yes"', ankyra.solve(theory, query).to_json, command)


def _to_html(random, size):
    result, file = _stored(random, size)
    return Job("proven", result.to_html, ["check", file, "--html", "page.html"])


def _export(random, size):
    theory, query, _ = _puzzle(random, size)
    command = ["export", _file("theory.ank", theory), "--query", query]
    return Job(r"\(check-sat", lambda: ankyra.export(theory, query), command)


def _why_not(random, size):
    theory, query, _ = _rules(random, size, start="other")
    result = ankyra.solve(theory, query)
    return Job(
        r"add stated\(",
        lambda: ankyra.why_not(result),
        ["solve", _file("theory.ank", theory), "--query", query, "--why-not"],
        lambda call: call("why_not", result=_id(call("solve_theory", theory=theory, query=query))),
    )


def _tariff(random, size):
    """By kind of goods: its fee, its sentence and its rule. Then the declarations."""
    goods = {}
    for kind in names(random, size):
        fee, limit = random.randint(2, 99), random.randint(20, 90)
        sentence = f"A parcel of {kind} that weighs at most {limit} kg costs {fee} dollars."
        goods[kind] = fee, sentence, f"rule for_{kind}: goods = {kind} & weight <= {limit} kg => fee = {fee} USD."
    declared = ['input goods in name means "the goods".', 'input weight in kg means "the weight".']
    return goods, [*declared, 'output fee in USD means "the fee".']


def _policy(random, size):
    goods, declarations = _tariff(random, size)
    file = _file("tariff.ank", "\n".join([*declarations, *(rule for _, _, rule in goods.values())]))
    case = f"goods = {(kind := random.choice(list(goods)))}. weight = 22 lb."
    return Job(
        _says(goods[kind][0]),
        lambda: ankyra.Policy.load(file).solve(case).answer,
        ["solve", file, _file("case.ank", case)],
        lambda call: call("decide_case", facts=case),
        (file,),
    )


def _table(random, size, check=True):
    files, policy = [], EXAMPLES / "dosing.ank"
    for name, rows in dosing(size, random.random()).tables.items():
        with open(file := f"{name}.csv", "w", newline="") as stream:
            csv.writer(stream).writerows(rows)
        files.append(file)

    def library():
        decisions = ankyra.Policy.load(policy).decide(*files, check=check)
        return f"dose: {sum(each.output == 'dose' and not each.reason for each in decisions):,} decided"

    options = [*(f"--facts={file}" for file in files), "--save=decisions.csv", *["--no-check"] * (not check)]
    return Job(r"dose: [\d,]{3,} decided", library, ["solve", policy, *options])


def _batch(random, size):
    file = _file("problems.jsonl", "".join(f"{json.dumps(each)}\n" for each in problems(size, random.random())))

    def library():
        ankyra.batch(file, "results.jsonl", model="builtin")
        statuses = [json.loads(line)["status"] for line in Path("results.jsonl").read_text().splitlines()]
        return f"{statuses.count('proven'):,} proven"

    return Job(f"{size:,} proven", library, ["batch", file, "-o", "results.jsonl", "--model", "builtin"])


@cache
def _server():
    server = scripted.ScriptedServer()
    Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(OPENAI_API_KEY=scripted.KEY, no_proxy="127.0.0.1")
    return server


def _model(*replies):
    """The options for a model that gives these replies, for the library and for the command line."""
    server = _server()
    server.script.clear()
    server.reply(*replies)
    options = {"model": scripted.MODEL, "api_base": server.api_base}
    return options, [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def _compile(random, size):
    goods, declarations = _tariff(random, size)
    rules = {sentence: rule for _, sentence, rule in goods.values()}
    file = _file("tariff.md", "\n\n".join(rules))

    def translate(shown):
        statements = [{"statement": declarations.pop()} for _ in list(declarations)]
        statements += [{"statement": rules[each["text"]], "cites": [each["number"]]} for each in shown["sentences"]]
        return {"statements": statements}

    def agree(shown):
        return {"verdicts": [{"id": each["id"], "verdict": "same"} for each in shown["statements"]]}

    options, flags = _model(*[translate, agree] * size)
    return Job(
        f"{size:,} rules written",
        lambda: f"{len(ankyra.compile(file, 'tariff.ank', **options).written):,} rules written",
        ["compile", file, "-o", "tariff.ank", *flags],
    )


def _ask_theory(random, size):
    declarations = 'input paid(person, amount in USD) means "{person} paid {amount}". output total in USD.'
    policy = _file("till.ank", f"{declarations} rule all: total = sum(?n for ?p, ?n if paid(?p, ?n)).")
    paid = {person: random.randint(2, 900) for person in names(random, size)}
    facts = [(f"paid({person}, {n} USD)", f"{person.title()} paid {n} dollars.") for person, n in paid.items()]
    facts.append(("complete paid/2", "No other amounts were paid."))
    text, question = " ".join(quote for _, quote in facts), "What is the total?"
    options, flags = _model(scripted.reading("total", *facts), scripted.look())

    def tools(call):
        inquiry = _id(call("open_case", text=text, question=question))
        for start in range(0, len(facts), MAX_AT_ONCE):
            some = facts[start : start + MAX_AT_ONCE]
            call("propose", inquiry=inquiry, statements=[{"formula": f, "quote": quote} for f, quote in some])
        return call("solve", inquiry=inquiry)

    return Job(
        _says(sum(paid.values())),
        lambda: ankyra.ask(text, question, theory=policy, **options).answer,
        ["ask", _file("case.txt", text), "--question", question, "--theory", policy, *flags],
        tools,
        (policy,),
    )


# By name: what makes a job, its usual size, and what that counts.
FEATURES = {
    "ask": (_ask, 30, "sentences"),
    "rules": (_solve(_rules), 100, "statements"),
    "datalog": (_solve(_datalog), 1000, "facts"),
    "first-order": (_solve(_first_order), 30, "formulas"),
    "puzzle": (_solve(_puzzle), 20, "unknowns"),
    "arithmetic": (_solve(_arithmetic), 10, "equations"),
    "check": (_check, 100, "statements"),
    "export": (_export, 20, "unknowns"),
    "why-not": (_why_not, 100, "statements"),
    "to-json": (_to_json, 100, "statements"),
    "to-html": (_to_html, 100, "statements"),
    "inquiry": (_inquiry, 30, "sentences"),
    "policy": (_policy, 50, "rules"),
    "table": (_table, 300, "cases"),
    "table-unchecked": (partial(_table, check=False), 3000, "cases"),
    "compile": (_compile, 50, "sentences"),
    "ask-theory": (_ask_theory, 15, "sentences"),
    "batch": (_batch, 100, "problems"),
}


def _cpu_seconds():
    """Of this process, and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def _process(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], input="", capture_output=True, text=True, check=False)
    return done.stdout + done.stderr + f"\nexit status {done.returncode}"


@contextmanager
def _ready(job, way):
    """What is timed, or None if the job cannot be done that way."""
    if way == "MCP" and job.tools:
        server = build(Library(job.served), timeout=30)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
            yield partial(job.tools, lambda tool, **given: portal.call(client.call_tool, tool, given).content[0].text)
    elif way == "Command" and job.command:
        yield partial(_process, "-m", "ankyra", *job.command)
    else:
        yield job.library if way == "Library" else None


def _seconds(make, size, way):
    """Each run has an input and a folder of its own, so that no cache or earlier output helps it."""
    with TemporaryDirectory() as folder, chdir(folder), _ready(job := make(Random(next(_SEEDS)), size), way) as run:
        if run is None:
            return None
        gc.freeze()  # Or a collection would go through all that earlier features loaded.
        started = _cpu_seconds()
        outcome = str(run())
        taken = _cpu_seconds() - started
    if not re.search(job.expected, outcome):
        raise click.ClickException(f"{way}, at size {size:,}: expected {job.expected}, and got {outcome:.1500}")
    return taken


def _cells(make, size, way, rounds):
    """The least seconds at both sizes, and their ratio. The first run also loads what is needed."""
    large, usual = ([_seconds(make, each, way) for _ in range(rounds)] for each in (10 * size, size))
    if None in usual:
        return "| |", 0
    return f"{min(usual):.3f} | {min(large):.3f} | {min(large) / min(usual):.1f}x", min(large) / max(min(usual), FLOOR)


def _start_ups(rounds):
    """Each command on a tiny input, beside Python importing numpy."""
    examples, model = EXAMPLES.parent, ["--model", "builtin"]
    commands = {
        "--help": ["--help"],
        "ask": ["ask", examples / "rain.txt", *model],
        "solve": ["solve", examples / "refunds.ank"],
        "solve POLICY.ank": ["solve", EXAMPLES / "dosing.ank", "case.ank"],
        "solve --html": ["solve", examples / "refunds.ank", "--html", "page.html"],
        "check": ["check", "result.json"],
        "export": ["export", examples / "lockers.ank"],
        "batch": ["batch", "problems.jsonl", "-o", "results.jsonl", *model],
        "mcp": ["mcp"],
    }

    def tiny(random, arguments):
        _stored(random, 10)
        _file("case.ank", "weight = 22 lb. born = 2020-01-01. today = 2024-01-01.")
        _file("problems.jsonl", json.dumps(next(problems(1))))
        return Job("exit status 0$", partial(_process, *arguments))

    print("\n| Start-up | Seconds | Against `import numpy` |\n| --- | ---: | ---: |")
    baseline = min(_seconds(tiny, ["-c", "import numpy"], "Library") for _ in range(rounds + 1))
    for name, command in commands.items():
        taken = min(_seconds(tiny, ["-m", "ankyra", *command], "Library") for _ in range(rounds))
        print(f"| `ankyra {name}` | {taken:.2f} | {taken / baseline:.1f}x |")


@click.command()
@click.argument("features", nargs=-1, type=click.Choice([*FEATURES, "start-up"]))
@click.option("--way", "ways", multiple=True, type=click.Choice(_WAYS, case_sensitive=False), help="Default: all.")
@click.option("--rounds", default=2, show_default=True, type=click.IntRange(1), help="Timed runs at each size.")
@click.option("--scale", default=1, show_default=True, type=click.IntRange(1), help="Multiplies each usual size.")
def main(features, ways, rounds, scale):
    """Exits 1 if an answer is wrong, or ten times an input takes over 25 times as long. Times are CPU seconds."""
    features, ways, steep = features or (*FEATURES, "start-up"), ways or _WAYS, []
    if sized := [name for name in features if name in FEATURES]:
        print(f"| Feature | Usual size |{''.join(f' {way} | 10 times | Growth |' for way in ways)}")
        print("| --- | --- |" + " ---: |" * 3 * len(ways))
    for name in sized:
        make, size, unit = FEATURES[name]
        cells, growths = zip(*(_cells(make, size * scale, way, rounds) for way in ways), strict=True)
        print(f"| {name} | {size * scale:,} {unit} | {' | '.join(cells)} |", flush=True)
        steep += [name] * (max(growths) > ALLOWED_GROWTH)
    if "start-up" in features:
        _start_ups(rounds)
    if steep:
        raise click.ClickException(f"these grow by more than {ALLOWED_GROWTH} times: {', '.join(steep)}")


if __name__ == "__main__":
    main()
