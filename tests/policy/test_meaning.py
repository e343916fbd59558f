import random
from datetime import date
from fractions import Fraction
from itertools import product

import pytest

import ankyra
from ankyra import Policy, TheoryError
from ankyra.kernel.policy.judging import Judge
from ankyra.logic.policy.parser import parse_policy_statement
from ankyra.logic.policy.printer import show_statement

DOSING = """
input weight in kg.   input allergy(drug) means "the patient is allergic to {drug}".
input chart(entry, amount in mg).
output dose in mg.   output given in mg.
rule light: weight <= 20 kg => dose = weight * 10 mg/kg.
rule heavy: weight >= 20 kg => dose = 250 mg.
rule allergic overrides light, heavy: allergy(penicillin) => not dose.
rule total: given = sum(?a for ?e, ?a if chart(?e, ?a)).
"""


def outcome(policy, case, query):
    return outcome_of(Policy(policy).solve(case, query))


def outcome_of(result):
    return result.reason or result.answer


def test_a_child_whose_allergies_were_never_recorded_gets_no_dose():
    result = Policy(DOSING).solve("weight = 15 kg.", "dose")
    assert (result.answer, result.reason, result.missing) == (None, "incomplete", ("allergy(penicillin)",))
    assert outcome(DOSING, "weight = 15 kg. allergy(latex).", "dose") == "incomplete"
    assert outcome(DOSING, "weight = 15 kg. not allergy(penicillin).", "dose") == 150
    assert outcome(DOSING, "weight = 15 kg. allergy(latex). complete allergy/1.", "dose") == 150
    assert outcome(DOSING, "allergy(penicillin).", "dose") == "no"


def test_a_chart_that_was_not_loaded_has_no_sum():
    assert Policy(DOSING).solve("", "given").missing == ("chart",)
    assert outcome(DOSING, "chart(a, 1 g).", "given") == "incomplete"
    assert outcome(DOSING, "complete chart/2.", "given") == 0
    assert outcome(DOSING, "chart(a, 1 g). chart(b, 1000 mg). complete chart/2.", "given") == 2000


def test_pounds_never_pass_as_kilograms():
    assert outcome(DOSING, "weight = 22 lb. complete allergy/1.", "dose") == 220 * Fraction("0.45359237")
    with pytest.raises(TheoryError, match="weight needs its unit"):
        outcome(DOSING, "weight = 22.", "dose")
    with pytest.raises(TheoryError, match="22 ml does not convert"):
        outcome(DOSING, "weight = 22 ml.", "dose")
    with pytest.raises(TheoryError, match="1 Mg does not convert"):
        outcome(DOSING, "chart(a, 1 Mg).", "given")


def test_overlapping_bands_give_no_dose():
    result = Policy(DOSING).solve("weight = 20 kg. complete allergy/1.", "dose")
    assert (result.reason, result.detail) == ("ambiguous", "rule light and rule heavy disagree about dose")
    assert outcome(DOSING.replace("250", "200"), "weight = 20 kg. complete allergy/1.", "dose") == 200


def test_a_gap_between_bands_is_never_read_as_false():
    policy = "input n in int. derived fee in USD. n < 5 => fee = 1 USD. n > 5 => fee = 9 USD. not fee > 5 USD => cheap."
    assert [outcome(policy, f"n = {n}", "cheap") for n in (4, 5, 6)] == ["yes", "independent", "no"]
    assert outcome(policy.replace("derived", "optional derived"), "n = 5", "cheap") == "yes"


def test_two_values_for_one_input_are_the_cases_error():
    result = Policy(DOSING).solve("weight = 15 kg. weight = 16 kg. complete chart/2.", "given")
    assert (result.reason, result.detail) == ("inconsistent", "the case gives both weight = 15 kg and weight = 16 kg")
    assert outcome(DOSING, "weight = 15 kg. weight = 15000 g. complete allergy/1.", "dose") == 150
    assert outcome(DOSING, "allergy(latex). not allergy(latex).", "dose") == "inconsistent"


def test_a_case_that_breaks_a_check_has_no_answer():
    policy = DOSING + "rule sound: weight > 0. chart(?e, ?a) & ?a > 5 g => false."
    assert Policy(policy).solve("weight = -3 kg.", "dose").detail == "the case breaks rule sound"
    assert outcome(policy, "allergy(penicillin). chart(a, 6 g).", "dose") == "inconsistent"


def test_the_losing_rule_is_shown():
    policy = """bird(tweety). bird(pingu). penguin(pingu).
        default rule birds: bird(?x) => flies(?x).   rule penguins: penguin(?x) => not flies(?x)."""
    assert ankyra.solve(policy, "flies(?x)").answer == [{"x": "tweety"}]
    (lost,) = (step for step in ankyra.solve(policy, "flies(pingu)").steps if step.kind == "override")
    assert lost.wording == "rule birds is overridden by rule penguins, and would say that pingu flies"


def test_overriding_is_transitive_and_a_tie_is_no_answer():
    policy = """input a, b, c, d. rule ra: a => ok. rule rb overrides ra: b => not ok.
        rule rc overrides rb: c => ok. rule rd overrides rc: d => not ok. rule other: a & b & c & d => ok."""

    def given(holding):
        return outcome(policy, "".join(f"{'' if each in holding else 'not '}{each}. " for each in "abcd"), "ok")

    assert list(map(given, ["", "a", "ab", "abc", "ad", "abcd"])) == ["no", "yes", "no", "yes", "no", "ambiguous"]


def test_a_result_lists_its_absences_and_the_rows_of_its_totals():
    result = Policy(DOSING).solve("weight = 5 kg. complete allergy/1.", "dose")
    assert result.absences == ("it is not true that the patient is allergic to penicillin",)
    steps = Policy(DOSING).solve("chart(a, 1 g). chart(b, 5 mg). complete chart/2.", "given").steps
    (total,) = (step for step in steps if step.kind == "aggregate")
    assert [steps[at - 1].formula for at in total.uses] == ["chart(a, 1 g)", "chart(b, 5 mg)", None]


def test_a_plain_theory_lists_its_absences_too():
    theory = "bird(a). penguin(b). bird(?x) & unless penguin(?x) => flies(?x)."
    assert ankyra.solve(theory, "flies(a)").absences == ("nothing shows that a is penguin",)
    assert ankyra.solve(theory, "bird(a)").absences == ()
    assert (
        "nothing fits penguin(?) but what is derived"
        in ankyra.solve(theory + "flies(a) => p | q. not p.", "q").absences
    )


def test_only_what_the_answer_turns_on_is_missing():
    policy = "input a, b. input born(person) in date. a & b => p. born(ann) < born(bob) & a => q."
    assert outcome(policy, "not a.", "p") == "no"
    assert Policy(policy).solve("a. born(ann) = 2000-01-01.", "q").missing == ("born(bob)",)


def test_a_case_cannot_give_a_conclusion_or_add_to_the_policys_own_list():
    policy = "input admin(user). admin(root). complete admin/1. admin(?u) => may(?u)."
    with pytest.raises(TheoryError, match="no case may give it"):
        outcome(policy, "may(eve).", "may(eve)")
    with pytest.raises(TheoryError, match="no case may add to it"):
        outcome(policy, "admin(eve).", "may(eve)")


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("2024-01-31 + 1 month", date(2024, 2, 29)),
        ("2024-03-31 - 1 months", date(2024, 2, 29)),
        ("2024-02-29 + 1 year", date(2025, 2, 28)),
        ("2 weeks + 2024-02-20", date(2024, 3, 5)),
        ("age(2000-02-29, 2018-02-27)", 17),
        ("age(2000-02-29, 2018-02-28)", 18),
        ("years_between(1950-06-15, 2015-06-14)", 64),
        ("months_between(2024-01-31, 2024-03-30)", 1),
        ("date(year(2017-05-06) + 1, month(2017-05-06), day(2017-05-06))", date(2018, 5, 6)),
        ("(2024-03-01 - 2024-02-01) / 1 week", Fraction(29, 7)),
        ("min(2024-03-01, 2023-01-01)", date(2023, 1, 1)),
        ("1 kg + 500 g", Fraction(3, 2)),
        ("18 months / 1 year", Fraction(3, 2)),
        ("round(19.99 USD * (1 - 15 percent), 2)", Fraction("16.99")),
        ("200 USD * 15%", 30),
        ("ceil(10 * 15 percent)", 2),
        ("round(1.26 g / 1 mg / 100) * 100 mg", 1300),
        ("80 kg / (2 m)^2 = 20 kg/m^2", "yes"),
        ("6 tablets / 2 days = 21 tablet per week", "yes"),
        ("100.4 degF = 38 degC", "yes"),
        ("date(2023, 2, 29)", "unsupported"),
        ("2024-01-01 + 36 hours", "unsupported"),
        ("2024-01-01 + 1.5 months", "unsupported"),
    ],
)
def test_dates_and_quantities(term, value):
    assert outcome("input a.", "", term) == value


def test_a_division_by_zero_counts_only_where_nothing_guards_it():
    policy = "input n in int. output share in number. rule each: 6 / n > 1 & n != 0 => big. rule split: share = 6 / n."
    assert outcome(policy, "n = 0", "big") == "no"
    assert Policy(policy).solve("n = 0").detail == "in rule split, 6 is divided by zero"
    assert outcome(policy.replace("in number", "in int"), "n = 4", "share") == "unsupported"


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("input w in kg. w > 10 => p.", "give the number its unit"),
        ("input w in kg. w > 10 ml => p.", "10 ml is a number in ml, and w is a number in kg"),
        ("input a in USD. input b in EUR. a > b => p.", "b is a number in EUR"),
        ("input d in days. d > 1 month => p.", "1 month is a number in month"),
        ("input r in mg/kg. r > 15 => p.", "give the number its unit"),
        ("input r in percent. r > 0.15 => p.", "give the number its unit"),
        ("input w in lb. output d in mg. d = round(w * 2 mg/kg).", "rounding it has no one meaning"),
        ("input w in kg. output d in mg. d = w * w.", "and d is a number in mg"),
        ("input w in kg. output d in number. d = 5 kg/w.", "put spaces around /"),
        ("input t in degC. t + 2 degF > 40 degC => p.", "only in one unit"),
        ("input p(n in kg), q(n in lb). p(?x) | q(?x) => r(?x).", "two units"),
        ("input kind in {food, toy}. kind = fod => p.", "did you mean food"),
        ("input price in USD. prices > 5 USD => p.", "did you mean price"),
        ("input state in name. stat = ohio => p.", "did you mean state"),
        ("input a. a => status(gold). status(glod) => p.", "did you mean gold"),
        ("input a. derived tier in name. tier = (if a then gold else tin). tier != glod => p.", "did you mean gold"),
        ("input opened. not opend => p.", "did you mean opened"),
        ("input l(x). l(a, b) => p.", "l takes 1 arguments, not 2"),
        ("input l(x). not l(?x) => p.", "nothing gives \\?x a value"),
        ("input l(x, n in int). sum(?n for ?n if l(?x, ?n)) > 1 => p.", "nothing gives \\?x a value"),
        ("input a, b. a => b.", "b is an input"),
        ("input a. output p.", "no rule concludes p"),
        ("input a. a => p | q.", "cannot conclude this"),
        ("input a. a & not q => p. p => q. a => q.", "depends on its own absence"),
        ("input a. rule r overrides s: a => p.", "there is no rule s"),
        ("input a. rule r overrides s: a => p. rule s: q.", "conclude different things"),
        ("input a. rule r overrides s: p. rule s overrides r: not p.", "overrides itself"),
        ("input a. input a in int.", "given twice"),
        ("input a. rule mod: a => p.", "in double quotes"),
        ("input a in bool.", "true or false"),
        ("input w in USD. w > $5 => p.", "100 USD"),
        ('source "law.txt". input a.', "not at hand"),
    ],
)
def test_a_slip_is_an_error_that_names_its_place(policy, message):
    with pytest.raises(TheoryError, match=message) as raised:
        Policy(policy)
    assert raised.value.line == 1


def test_words_of_a_policy_stay_ordinary_names_elsewhere():
    assert (
        ankyra.solve("input(a). output. source(?x) => skip(?x). default & cites.", "input(a) & cites").answer == "yes"
    )
    with pytest.raises(TheoryError):
        ankyra.solve("weight(ann, 22 lb).", "p")


def test_long_chains_do_not_overflow_the_stack():
    chain = "input p0. " + " ".join(f"p{n} => p{n + 1}." for n in reversed(range(1500)))
    assert len(Policy(chain).solve("not p0.", "p1500").steps) > 1500
    links = "".join(f"link(n{n}, n{n + 1}). " for n in range(1500))
    result = Policy("input link(a, b). on(n0). on(?a) & link(?a, ?b) => on(?b).").solve(links, "on(n1500)")
    assert (result.answer, len(result.steps)) == ("yes", 3003)


@pytest.mark.parametrize(
    ("given", "declared", "value"),
    [
        *[(f"2 {word}", "g", 2000) for word in ("kilos", "kgs", "Kg", "Kilograms")],
        *[(f"24 {word}", "years", 2) for word in ("mo", "mths", "Months")],
        ("500 mcg", "mg", Fraction(1, 2)),
        ("5 cc", "mL", 5),
        ("2 wks", "days", 14),
        ("2 tbsp", "teaspoons", 6),
        ("2 gal", "pints", 16),
        ("1 imperial_gallon", "l", Fraction("4.54609")),
        ("500 mIU", "IU", Fraction(1, 2)),
        ("2 patches", "patch", 2),
        ("2 batteries", "battery", 2),
        ("2 bed_days", "bed_day", 2),
        ("2 euros", "EUR", 2),
        ("250 cents", "USD", Fraction(5, 2)),
    ],
)
def test_units_as_people_type_them(given, declared, value):
    assert outcome(f"input x in {declared}.", f"x = {given}.", "x") == value


@pytest.mark.parametrize(
    "pair",
    [
        *("u:mg", "Mg:g", "ML:l", "mt:kg", "gr:mg", "ton:kg", "gal:l", "pts:ml", "tsp:ml", "cal:kcal", "nm:km"),
        *("bp:points", "mb:kb", "mWh:kWh", "bags:kg", "pa:s"),
    ],
)
def test_a_word_with_several_meanings_converts_to_nothing(pair):
    given, declared = pair.split(":")
    with pytest.raises(TheoryError, match="does not convert"):
        outcome(f"input x in {declared}.", f"x = 5 {given}.", "x")
    assert outcome(f"input x in {given}.", f"x = 5 {given}.", "x") == 5


AMOUNTS = """input a, b in date. input w in lb. input r in percent. input x, y in USD. input n in int. input t in degC.
    input s in number. input p(k in {food, toy}), q(k in {toy, book})."""


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("output o in weeks. o = (b - a) / 7.", "converted twice"),
        ("output o in years. o = floor(months_between(a, b) / 12).", "converted twice"),
        ("age(a, b) * 12 > 30 months => o.", "converted twice"),
        ("output o in mg. ?kg = w / 2.2 => o = ?kg * 15 mg/kg.", "converted twice"),
        ("output o in USD. o = x * r / 100.", "converted twice"),
        ("output o in percent. o = x / y * 100.", "converted twice"),
        ("output o in percent. o = round(r / 12, 2).", "rounded as a number, and o is a number in percent"),
        ("output o in g. o = min(round(w), 5 g).", "rounded as a number in lb"),
        ("output o in g. o = round(w * 15 percent).", "rounded as a number in lb"),
        ("output o in USD. o = round(x, 0.05).", "round to a step"),
        ("age(a, b) < 6 months => o.", "whole years"),
        ("24 months < age(a, b) => o.", "whole years"),
        ("age(a, b) < 0.5 => o.", "whole years"),
        ("output o in months. o = age(a, b).", "whole years"),
        ("derived old in years. old = age(a, b). old < 18 months => o.", "whole years"),
        ("(b - a) + 1 week > 3 => o.", "give the number its unit"),
        ("output o in number. o = n + 10 percent.", "for a share of it"),
        ("output o in int. o = min(n, 1,500).", "1,500 is read as two numbers"),
        ("t - 37 degC > 2 degF => o.", "may be a difference"),
        ("s in 1..10 => o.", "write s >= 1 & s <= 10"),
        ("r in 1..10 => o.", "write r >= 1 percent"),
        ("p(?k) & ?k = fod => o.", "did you mean food"),
        ("?k in {fod, toy} & p(?k) => o.", "did you mean food"),
        ("(p(?k) | q(?k)) & ?k != bok => o.", "did you mean book"),
        ("p(if n > 1 then fod else toy) => o.", "did you mean food"),
        ("output o in USD. (?z = x | ?z = 5 cents) => o = round(?z).", "several units"),
    ],
)
def test_a_rule_that_would_quietly_mean_something_else_is_refused(rule, message):
    with pytest.raises(TheoryError, match=message):
        Policy(AMOUNTS + rule)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("(b - a) / 7 > 1", "yes"),
        ("x / y > 20 percent", "yes"),
        ("x / y * 100", 25),
        ("round(x * r * 100) / 100", Fraction(3, 4)),
        ("round(r * 100) / 100", Fraction(3, 20)),
        ("round(x / y * 100) / 100 = 25 percent", "yes"),
        ("a + age(a, b + 2 years) + ceil(1.5 weeks)", date(2026, 1, 15)),
        ("x * round(r)", Fraction(3, 4)),
        ("(1 + r)^2", Fraction(529, 400)),
        ("t > 100 degF", "yes"),
        ("?k = none | p(?k)", [{"k": "none"}, {"k": "toy"}]),
        ("?n in 1..1000000000 & n = ?n", [{"n": 3}]),
    ],
)
def test_their_honest_neighbours_are_not(question, answer):
    case = "a = 2024-01-01. b = 2024-01-15. x = 5 USD. y = 20 USD. r = 15%. t = 38 degC. n = 3. p(toy). complete p/1."
    assert outcome(AMOUNTS, case, question) == answer


def test_a_word_that_is_both_a_value_and_a_member():
    policy = "input owner, payer in name. input role in {owner, guest}. owner = role => a. role = owner => b."
    assert outcome(policy, "owner = ann. role = owner.", "a & b") == "yes"
    assert outcome(policy + "payer = owner.", "owner = ann. payer = ann. role = owner.", "a") == "yes"
    assert outcome(policy + "payer = owner.", "owner = ann. payer = bob. role = owner.", "a") == "inconsistent"


PLACES = """input home in name. input visited(city). input allergy(drug). output ok.
    visited(home) & not allergy(penicillin_v) => ok."""


@pytest.mark.parametrize("spelling", ["Penicillin_V", '"penicillin v"', '"PENICILLIN-V "', "penicillinV"])
def test_a_name_is_the_policys_however_it_is_spelt(spelling):
    case = f"home = rome. visited(rome). allergy({spelling}). complete allergy/1."
    assert outcome(PLACES, case, "ok") == "no"
    assert outcome(PLACES, "allergy(penicillin_v). complete allergy/1.", f"allergy({spelling})") == "yes"
    assert outcome("input drug in {penicillin_v, other}.", f"drug = {spelling}.", "drug") == "penicillin_v"


def test_names_that_only_look_alike_are_refused():
    with pytest.raises(TheoryError, match='"New York" and "new york" differ only'):
        outcome(PLACES, 'home = "New York". visited("new york").', "ok")
    with pytest.raises(TheoryError, match="Rome and rome differ only"):
        outcome(PLACES, "visited(Rome). complete visited/1.", "visited(rome)")
    with pytest.raises(TheoryError, match="either of the policy's rome and Rome"):
        outcome(PLACES + "home = rome => a. home = Rome => b.", "home = rome.", "b")
    with pytest.raises(TheoryError, match='could be the policy\'s "02134"'):
        outcome(PLACES + 'home = "02134" => a.', "home = 02134.", "a")
    assert outcome("input grade in {a, A}.", "grade = A.", "grade = a") == "no"
    assert outcome(PLACES, 'visited("A-"). visited("A"). visited("1-23"). visited("12-3").', 'visited("A")') == "yes"


@pytest.mark.parametrize("check", [True, False])
def test_tables_treat_names_as_the_notation_does(check):
    rows = [("Rome", "Oslo", "latex"), ("Rome", "rome", "latex"), ("rome", "rome", "latex"), ("x", "x", "PenicillinV")]
    cases = [{"home": home, "visited": [city], "allergy": [drug]} for home, city, drug in rows]

    def decided(query):
        return [each.reason or each.answer for each in Policy(PLACES).decide(cases, query=query, check=check)]

    assert decided("ok") == ["no", "unreadable", "yes", "no"]
    assert decided("visited(oslo)") == ["unreadable", "unreadable", "no", "no"]


def test_a_check_on_a_conclusion_must_be_passed_before_it_is_an_answer():
    policy = """input weight in kg. input limit in mg. input allergic. output dose in mg.
        rule usual: dose = weight * 10 mg/kg.   rule allergy overrides usual: allergic => not dose.
        rule cap: dose => dose <= limit.   rule sound: weight > 0."""
    result = Policy(policy).solve("weight = 5 kg. not allergic.")
    assert (result.answer, result.missing) == (None, ("limit",))
    assert result.detail == "the case does not give limit; so rule cap cannot be checked"
    assert [step.wording for step in result.steps if step.kind == "missing"] == ["limit is missing"]
    assert outcome(policy, "weight = 5 kg. not allergic. limit = 1 g.", "dose") == 50
    assert outcome(policy, "allergic.", "dose") == "no"
    cases = [{"weight": "5 kg", "allergic": "no", "limit": limit} for limit in ("1 g", None, "1 mg")]
    found = [each.reason or each.answer for each in Policy(policy).decide(cases, check=False)]
    assert found == [50, "incomplete", "inconsistent"]


def test_a_long_sum_is_not_a_deep_one():
    assert outcome("input x in USD.", "x = 2 USD.", " + ".join(["x"] * 1500)) == 3000
    assert outcome("input x in int.", "x = 2.", f"max({', '.join(['x'] * 1500)}) * {' * '.join(['1'] * 1500)}") == 2


@pytest.mark.parametrize(
    "text", ["x = -(5 kg)", 'input "mod"', 'rule "mod": a', "x = (-3 kg)^2 / t", 'input a in int "in"', 'x = 5 "per"']
)
def test_a_statement_prints_as_it_parses(text):
    statement = parse_policy_statement(text)
    assert parse_policy_statement(show_statement(statement)) == statement


def test_a_total_is_worked_out_once_however_many_rows_ask(monkeypatch):
    calls, total = [], Judge.total
    monkeypatch.setattr(Judge, "total", lambda *given: calls.append(1) or total(*given))
    policy = "input c(e, n in int). c(?e, ?n) & ?n * 26 > sum(?m for ?f, ?m if c(?f, ?m)) => big(?e)."
    case = "".join(f"c(e{n}, {n}). " for n in range(50)) + "complete c/2."
    assert outcome(policy, case, "big(?e)") == [{"e": "e48"}, {"e": "e49"}]
    assert len(calls) < 5


def test_every_absence_that_an_answer_rests_on_is_listed():
    checked = Policy("optional input recalled. input a. output ok. a => ok. rule safe: recalled => false.").solve("a.")
    assert (checked.answer, checked.absences) == ("yes", ("recalled does not hold",))
    assert checked.steps[-1].formula == "ok"
    sole = Policy("input bid(n in int). output price in int. bid(?n) => price = ?n.").solve("bid(4). complete bid/1.")
    assert (sole.answer, sole.absences) == (4, ("nothing else fits bid(?)",))


def test_a_rule_that_lacks_an_optional_value_does_not_apply():
    policy = Policy("""optional input off in USD. input price in USD. output fee in USD.
        default rule full: fee = price.   rule cut: fee = price - off.""")

    def failure(case):
        return next((step.wording, step.part) for step in policy.solve(case).steps if step.kind == "failure")

    assert failure("price = 5 USD.") == ("rule cut does not apply: it gives nothing for fee", None)
    assert failure("off = 1 USD.")[1] == "open"
    assert "_part" not in policy.solve("off = 1 USD.").to_json()


def test_a_step_says_how_the_policy_spells_a_name():
    steps = Policy(DOSING).solve("allergy(Penicillin).", "dose").steps
    assert steps[0].wording == "the patient is allergic to Penicillin, which the policy spells penicillin"


@pytest.mark.parametrize("seed", range(40))
def test_mutual_recursion_answers_only_what_every_completion_of_the_case_gives(seed):
    chance, things = random.Random(seed), "ab"
    shapes = {
        "e(?y, ?x) & {}(?y)": lambda x, edges, one, _: any((y, x) in edges and y in one for y in things),
        "{}(?x) & {}(?x)": lambda x, _, one, other: x in one and x in other,
        "({}(?x) | {}(?x)) & not e(?x, ?x)": lambda x, edges, one, other: x in one | other and (x, x) not in edges,
        "{}(?x) & exists ?y (e(?x, ?y) & {}(?y))": lambda x, edges, one, other: (
            x in one and any((x, y) in edges for y in other)
        ),
    }
    rules = [(chance.choice(list(shapes)), *chance.choices("pqr", k=3)) for _ in range(5)]
    rules += [("e(?y, ?x) & {}(?y)", "p", "p", "q"), ("e(?y, ?x) & {}(?y)", "q", "q", "r")]
    text = " ".join(f"{shape.format(one, other)} => {head}(?x)." for shape, one, other, head in rules)
    policy = Policy(f"input e(one, other). p(a). {text}")

    def model(edges):
        found = {"p": {"a"}, "q": set(), "r": set()}
        for _, (shape, one, other, head) in product(range(6), rules):
            found[head] |= {x for x in things if shapes[shape](x, edges, found[one], found[other])}
        return found

    given = {pair: chance.choice([[True], [False], [True, False]]) for pair in product(things, repeat=2)}
    case = " ".join(f"{'' if each[0] else 'not '}e({x}, {y})." for (x, y), each in given.items() if not each[1:])
    models = [
        model({pair for pair, holds in zip(given, ways, strict=True) if holds}) for ways in product(*given.values())
    ]
    least = model({pair for pair, each in given.items() if each == [True]})
    for name, thing in product("pqr", things):
        found = outcome_of(policy.solve(case, f"{name}({thing})"))
        assert found == "incomplete" or {thing in each[name] for each in models} == {found == "yes"}
        closed = outcome_of(policy.solve(case + " complete e/2.", f"{name}({thing})"))
        assert closed == ("yes" if thing in least[name] else "no")


def test_a_text_treats_names_as_the_notation_does():
    inquiry = Policy(PLACES).inquire("Her home is New York. She visited New York. She has an allergy to Penicillin V.")
    assert inquiry.propose('home = "New York"', "Her home is New York.").kind == "cited"
    assert "differ only" in inquiry.propose("visited(new_york)", "She visited New York.").reason
    inquiry.propose('visited("New York")', "She visited New York.")
    inquiry.propose('allergy("Penicillin V")', "She has an allergy to Penicillin V.")
    assert inquiry.solve().answer == "no"


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("sent <= due + 30 days", "sent is on or before due plus 30 days"),
        ("sent > 2024-01-01", "sent is after 2024-01-01"),
        ("sent - due <= 30", "sent minus due is at most 30"),
        ("kind != food", "kind is not food"),
    ],
)
def test_dates_and_names_are_compared_in_their_own_words(condition, words):
    policy = Policy(f"input sent, due in date. input kind in name. output ok. {condition} => ok.")
    assert f"if {words}, then ok holds" in [step.wording for step in policy.solve("").steps]


def test_a_fraction_is_a_share_beside_a_percentage():
    policy = "input share in percent. share > 1 / 2 => most. 2/3 <= share => two_thirds."
    assert [outcome(policy, f"share = {n} percent", "most") for n in (1, 50, 51)] == ["no", "no", "yes"]
    assert [outcome(policy, f"share = {n} percent", "two_thirds") for n in (66, 67)] == ["no", "yes"]


def test_a_check_may_have_alternatives():
    policy = "input n, d in int. rule sound: n < 3 | d < 2. n > 0 => p."
    assert [outcome(policy, f"n = 5. d = {d}.", "p") for d in (1, 2)] == ["yes", "inconsistent"]
