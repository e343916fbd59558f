import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main

POLICIES = Path(__file__).parents[2] / "examples/policies"
RETURN = "category = clothing. price = 80 USD. delivered = 2024-01-01. returned = 2024-02-10. opened. not member."
CHILD = "born = 2020-01-01. today = 2024-01-01. weight = 22 lb."


def ways(found, outcome="yes"):
    return [sorted(fact.notation for fact in way.facts) for way in found.ways if way.outcome == outcome]


def thresholds(found):
    return {(way.answer, fact.formula, fact.threshold) for way in found.ways for fact in way.facts if fact.threshold}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_a_late_return():
    found = ankyra.why_not(ankyra.Policy.load(POLICIES / "refunds.ank").solve(RETURN, "returnable"))
    first = found.obstacles[0]
    assert (first.condition, first.quote) == (
        "returned <= last_day",
        "An item may be returned within 30 days of delivery.",
    )
    assert "it compares 2024-02-10 with 2024-01-31" in first.wording
    assert ["member in place of not member"] in ways(found)
    assert thresholds(found) == {
        ("yes", "returned = 2024-01-31", "2024-02-01"),
        ("yes", "delivered = 2024-01-11", "2024-01-10"),
        ("yes", "fault_reported = 2025-01-01", "2025-01-02"),
    }


def test_a_list_needs_a_row_or_its_completeness():
    policy = ankyra.Policy.load(POLICIES / "dosing.ank")
    found = ankyra.why_not(policy.solve(CHILD, "dose"))
    denials = ["add not allergy(examplamycin)", "add not allergy(penicillin)"]
    assert ways(found, "value") == [["add complete allergy/1"], denials]
    assert ways(found, "no") == [["add allergy(examplamycin)"], ["add allergy(penicillin)"]]
    found = ankyra.why_not(policy.solve(f"{CHILD} complete allergy/1.", "may_give"), steps=8000)
    assert ways(found) == [["add complete chart/2"]]
    assert thresholds(found) == {("no", "chart(entry_1, 1850.01 mg)", "1850 mg")}


@pytest.mark.parametrize(
    ("declared", "condition", "expected"),
    [
        ("x in kg", "x <= 22 lb", {("yes", "x = 9.97903214 kg", "9.98 kg"), ("no", "x = 9.98 kg", "9.97903214 kg")}),
        ("x in number", "3 * x > 100", {("yes", "x = 33.34", "33.33"), ("no", "x = 33.33", "33.34")}),
        ("x in int", "x * x >= 50", {("yes", "x = 8", "7"), ("no", "x = 7", "8")}),
        ("x in int", "x < -4", {("yes", "x = -5", "-4"), ("no", "x = -4", "-5")}),
        (
            "x in 0..120",
            "x in 18..65",
            {("yes", "x = 18", "17"), ("no", "x = 17", "18"), ("yes", "x = 65", "66"), ("no", "x = 66", "65")},
        ),
        (
            "x in date",
            "age(x, 2024-02-29) >= 18 years",
            {("yes", "x = 2006-02-28", "2006-03-01"), ("no", "x = 2006-03-01", "2006-02-28")},
        ),
    ],
)
def test_thresholds(declared, condition, expected):
    assert thresholds(ankyra.why_not(ankyra.solve(f"input {declared}. output ok. {condition} => ok."))) == expected


def test_what_breaks_a_check_is_never_suggested():
    policy = "input age in int. output ok. age >= 200 => ok. rule sound: age <= 150. age = 30."
    found = ankyra.why_not(ankyra.solve(policy))
    assert found.ways == ()
    assert "There may be some" in str(found)


def test_a_tie_and_a_gap():
    bands = "input w in int. output fee in int. rule a: w <= 10 => fee = 1. rule b: w >= {} => fee = 2. w = {}."
    found = ankyra.why_not(ankyra.solve(bands.format(8, 9)))
    assert [each.condition for each in found.obstacles] == [None, "w <= 10", "w >= 8"]
    assert thresholds(found) == {("1", "w = 7", "8"), ("2", "w = 11", "10")}
    found = ankyra.why_not(ankyra.solve(bands.format(20, 15)))
    assert [each.condition for each in found.obstacles] == [None, "w <= 10", "w >= 20"]
    assert thresholds(found) == {("1", "w = 10", "11"), ("2", "w = 20", "19")}


def test_the_policys_own_facts_are_not_changed(tmp_path):
    text = "input limit in int. input amount in int. output ok. amount <= limit => ok. limit = 5."
    (tmp_path / "policy.ank").write_text(text)
    (tmp_path / "case.ank").write_text("amount = 9.")
    printed = json.loads(run("solve", tmp_path / "policy.ank", tmp_path / "case.ank", "--why-not", "--json").stdout)
    assert [fact["formula"] for way in printed["why_not"]["ways"] for fact in way["facts"]] == ["amount = 5"]


@pytest.mark.parametrize("kind", ["policy", "theory"])
def test_a_way_of_many_facts_is_found_and_the_search_owns_to_its_limit(kind):
    names = [f"c{number}" for number in range(12)]
    declarations = f"input {', '.join(names)}, z. " * (kind == "policy")
    result = ankyra.solve(f"{declarations}{' & '.join(names)} & not z => g. ?- g.")
    found = ankyra.why_not(result, steps=8000)
    assert ways(found) == [sorted(["add not z", *(f"add {name}" for name in names)])]
    assert found.cut_short
    assert "cut short" in str(found)
    assert found == ankyra.why_not(result, steps=8000)


@pytest.mark.parametrize(
    ("theory", "conditions", "yes", "no"),
    [
        (
            "bird(?x) & unless penguin(?x) => flies(?x). bird(t). penguin(t). ?- flies(t).",
            ["unless penguin(t)"],
            [["remove penguin(t)"]],
            [],
        ),
        (
            "a(?x) & b(?x) => c(?x). c(?x) => g(?x). g(?x) => h(?x). a(k). ?- g(k).",
            ["c(k)", "b(k)"],
            [["add b(k)"]],
            [["add not h(k)"]],
        ),
        ("a => g. b => g. a => false. ?- g.", ["a", "b"], [["add b"]], []),
        (
            "cat(t). cat(?x) => not dog(?x). barks(?x) => dog(?x). ?- dog(t).",
            ["barks(t)"],
            [["add barks(t)", "remove cat(t)"]],
            [],
        ),
        ("age(?x, ?n) & ?n > 17 => votes(?x). ?- votes(bo).", ["age(bo, ?n)"], [["add age(bo, 18)"]], []),
        ("p(a). ?- q(a).", ["q(a)"], [], []),
        ("not g. a => g. ?- g.", ["g", "a"], [["add a", "remove not g"]], []),
        ("c => d. ?- a & b.", ["a"], [], [["add not a"], ["add not b"]]),
        (
            "forall x (s(x) => exists y (t(x, y))). forall x (u(x) => s(x) | v(x)). u(k). ?- s(k).",
            ["not v(k)"],
            [["add not v(k)"]],
            [],
        ),
    ],
)
def test_plain_theories(theory, conditions, yes, no):
    found = ankyra.why_not(ankyra.solve(theory))
    assert ([each.condition for each in found.obstacles], ways(found), ways(found, "no")) == (conditions, yes, no)


def test_a_condition_that_follows_by_cases_is_no_obstacle():
    found = ankyra.why_not(ankyra.solve("p | q. p => a. q => a. a & b => g. ?- g."))
    assert ([each.condition for each in found.obstacles], ways(found)) == (["b"], [["add b"]])


def test_conditions_are_in_the_notation():
    theory = "forall x (a(x) => b(x)) & forall x (c(x)) => g. forall x (a(x) => b(x)). p(f(k)) => g. ?- g."
    assert [each.condition for each in ankyra.why_not(ankyra.solve(theory)).obstacles] == ["forall x c(x)"]


def test_a_count_may_need_a_new_thing():
    found = ankyra.why_not(ankyra.solve("v(a). ok :- #count { X : v(X) } >= 2.", "ok", syntax="datalog"))
    assert ways(found) == [["add v(thing_1)"]]


def test_a_text_gives_its_quotes():
    found = ankyra.why_not(ankyra.ask("All big red things are kind. Bob is big. Is Bob kind?"))
    assert [each.quote for each in found.obstacles] == ["All big red things are kind."]
    assert [str(fact) for way in found.ways for fact in way.facts] == ["bob is red"]


def test_a_way_names_the_hypotheses_that_it_would_need():
    inquiry = ankyra.Inquiry("Birds fly unless they are injured.", "Does Tweety fly?")
    assert (
        inquiry.propose("bird(?x) & unless injured(?x) => flies(?x)", "Birds fly unless they are injured").kind
        == "cited"
    )
    (way,) = ankyra.why_not(inquiry.solve("flies(tweety)")).ways
    assert (way.facts[0].formula, way.hypotheses) == ("bird(tweety)", ("nothing is missing from injured/1",))


@pytest.mark.parametrize(
    "theory",
    [
        "var a, b, t in int. t = a + b. a = 2 * b. ?- t.",
        "sort c = {ann, bo, cy}. sort p = 1..3. var at(c) in p. distinct(at(x) for x in c). "
        "at(ann) < at(bo). ?- at(ann) = 1.",
    ],
)
def test_puzzles_and_equations_get_values_that_settle_them(theory):
    found = ankyra.why_not(ankyra.solve(theory))
    assert found.ways
    for way in found.ways:
        assert str(ankyra.solve(theory + "".join(f" {fact.formula}." for fact in way.facts)).answer) == way.answer
        assert not any(fact.formula.startswith(("t =", "at(ann)")) for fact in way.facts)


@pytest.mark.parametrize(("theory", "said"), [("p. ?- p.", "has an answer"), ("p. not p. ?- q.", "contradiction")])
def test_other_results_get_a_note(theory, said):
    found = ankyra.why_not(ankyra.solve(theory))
    assert (found.ways, said in found.note) == ((), True)


def test_nothing_is_suggested_from_a_part_of_the_data(tmp_path):
    rules = "ok(X) :- member(X), paid(X), not banned(X)."
    (tmp_path / "rules.dl").write_text(rules)
    facts = []
    for name, row in (("member", "bo"), ("paid", "ann"), ("banned", "ann")):
        (tmp_path / f"{name}.facts").write_text(f"{row}\n")
        facts += ["--facts", tmp_path / f"{name}.facts"]
    stored = run("solve", tmp_path / "rules.dl", *facts, "--query", "ok(ann)", "--why-not", "--json").stdout
    (way,) = json.loads(stored)["why_not"]["ways"]
    assert [(fact["action"], fact["formula"]) for fact in way["facts"]] == [
        ("add", "member(ann)"),
        ("remove", "banned(ann)"),
    ]
    (tmp_path / "result.json").write_text(stored)
    assert "only some rows" in run("check", tmp_path / "result.json", "--why-not").stdout
    assert "remove banned(ann)" in run("check", tmp_path / "result.json", *facts, "--why-not").stdout

    reasoner = ankyra.Reasoner(rules)
    for name in ("member", "paid", "banned"):
        reasoner.load(name, tmp_path / f"{name}.facts")
    assert ankyra.why_not(reasoner.solve("ok(ann)")).ways == ()
    (tmp_path / "banned.facts").write_text("")
    (tmp_path / "member.facts").write_text("ann\n")
    with pytest.raises(ankyra.InputError, match="do not give that result"):
        ankyra.why_not(reasoner.solve("ok(ann)"), facts=facts[1::2])


def test_check_does_not_pass_on_what_a_file_says_of_why_not(tmp_path):
    stored = run("ask", "All red things are kind. Bob is big. Is Bob kind?", "--why-not", "--json").stdout
    (tmp_path / "result.json").write_text(stored.replace("add", "forged").replace("bob is red", "forged"))
    for options in ([], ["--why-not"]):
        outcome = run("check", tmp_path / "result.json", *options)
        assert (outcome.exit_code, "forged" in outcome.stdout, "add red(bob)" in outcome.stdout) == (
            0,
            False,
            bool(options),
        )


def test_tabled_cases(tmp_path):
    (tmp_path / "policy.ank").write_text("input age in int. output ok. age >= 18 => ok.")
    (tmp_path / "cases.csv").write_text("id,age\nann,17\nbo,30\n")
    command = "solve", tmp_path / "policy.ank", "--facts", tmp_path / "cases.csv", "--why-not"
    assert "age = 18 in place of age = 17" in run(*command, "--case", "ann").stdout
    assert [len(json.loads(line)["why_not"]["ways"]) for line in run(*command, "--json").stdout.splitlines()] == [1, 0]
    assert "--case" in run(*command).stderr


@pytest.mark.parametrize("options", [{"most": 0}, {"steps": 1.5}, {"timeout": -1}, {"facts": "edge.csv"}])
def test_bad_options(options):
    with pytest.raises(ankyra.InputError):
        ankyra.why_not(ankyra.solve("p => q. ?- q."), **options)


def test_a_policy_with_many_numbers_gets_its_ways_of_one_change():
    scores = [f"score_{n}" for n in range(150)]
    rules = " ".join(f"input {each} in int. rule by_{each}: {each} > 3 => passes." for each in scores)
    result = ankyra.Policy(f"output passes. {rules}").solve(" ".join(f"{each} = 1." for each in scores))
    found = ankyra.why_not(result, most=2)
    assert [[fact.formula for fact in way.facts] for way in found.ways] == [["score_0 = 4"], ["score_1 = 4"]]
    assert found.cut_short
