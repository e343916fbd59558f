"""The gate for cases, driven one proposal at a time."""

from pathlib import Path

import pytest

import ankyra
from ankyra.inquiry.gate import Refusal
from ankyra.logic.policy.parser import parse_policy_statement
from ankyra.stored import check_stored

EXAMPLES = Path(__file__).parents[2] / "examples" / "policies"
DOSING = ankyra.Policy.load(EXAMPLES / "dosing.ank")
GRANTS = ankyra.Policy("""
    input parent(parent, child) means "{parent} is a parent of {child}".
    input married(one, other, since in date) means "{one} married {other} on {since}".
    input lives(person, home, first in date, last in date) means "{person} lived at {home} from {first} to {last}".
    input student(person, year in int) means "{person} studied in {year}".
    input paid(entry, person, year in int, amount in USD) means "entry {entry}: {person} got {amount} in {year}".
    input joint_application(one, other, year in int) means "{one} and {other} apply jointly for {year}".
    input born(person) in date means "the day that {person} was born".
    input savings(person) in USD means "what {person} has saved".
    input year in int means "the year of the grant".
    derived income(person, year in int) in USD means "the income of {person} in {year}".
    derived needy(person) means "{person} is in need".
    output grant(person) means "{person} gets the grant".
    rule total: paid(?e, ?p, ?y, ?n) => income(?p, ?y) = sum(?a for ?entry, ?a if paid(?entry, ?p, ?y, ?a)).
    rule need: parent(?p, ?c) & savings(?p) < 1000 USD => needy(?p).
    rule parents: parent(?p, ?c) & needy(?p) => grant(?p).
""")
MEASURES = ankyra.Policy("""
    input weight in kg.  input price in USD.  input fare in GBP.  input loan in CAD.  input rate in percent.
    input dosage in mg/kg.  input amount in mg.  input years_old in years.  input area in m^2.  input fever in degC.
    input pack in tablet.  input day in date.  input allergic.  input opened.
    input kind in {food, software, electronics}.  input allergy(drug in {latex, penicillin}).
    output fine.
    rule any: opened => fine.
""")


def judged(policy, text, formula, quote=None, question="What is due?"):
    """Gives "cited", "doubted" where a second look may overrule the gate, or "refused"."""
    try:
        policy.inquire(text, question).cite(parse_policy_statement(formula), quote or text)
    except Refusal as refusal:
        return "doubted" if refusal.disputable else "refused"
    return "cited"


@pytest.mark.parametrize(
    ("text", "formula", "expected"),
    [
        ("She weighs 22 lb.", "weight = 22 lb", "cited"),
        ("She weighs 22 pounds.", "weight = 22 lb", "cited"),
        ("She weighs 22LBS.", "weight = 22 pounds", "cited"),
        ("She weighs twenty-two kilograms.", "weight = 22 kg", "cited"),
        ("Она весит 22 кг.", "weight = 22 kg", "cited"),
        ("She weighs 22 lb (10 kg).", "weight = 10 kg", "cited"),
        ("She weighs 22 lb and is not allergic.", "weight = 22 lb", "cited"),
        ("She weighs 22 lb.", "weight = 22 kg", "refused"),
        ("She weighs 22 pounds.", "weight = 22 kg", "refused"),
        ("She weighs 22 lb (10 kg).", "weight = 22 kg", "refused"),
        ("She weighs 22 lb.", "weight = 9.98 kg", "refused"),
        ("She weighs 22 lb.", "weight = 22", "refused"),
        ("She weighs 22.", "weight = 22 kg", "refused"),
        ("She weighed 22 yesterday.", "weight = 22 kg", "refused"),
        ("Weight in kg: 22.", "weight = 22 kg", "doubted"),
        ("She weighs 7 lb 3 oz.", "weight = 7 lb", "doubted"),
        ("She weighs more than 22 lb.", "weight = 22 lb", "doubted"),
        ("She does not weigh 22 lb.", "weight = 22 lb", "doubted"),
        ("She probably weighs 22 lb.", "weight = 22 lb", "doubted"),
        ("If she weighs 22 lb, she is small.", "weight = 22 lb", "refused"),
        ("It cost $1,200.50.", "price = 1200.50 USD", "cited"),
        ("It cost $2 million.", "price = 2000000 USD", "cited"),
        ("It cost 40 US dollars.", "price = 40 USD", "cited"),
        ("It cost USD 40.", "price = 40 USD", "cited"),
        ("It cost nothing.", "price = 0 USD", "cited"),
        ("It cost €40.", "price = 40 USD", "refused"),
        ("It cost C$40.", "price = 40 USD", "refused"),
        ("It cost $40 CAD.", "price = 40 USD", "refused"),
        ("It cost $40 CAD.", "loan = 40 CAD", "cited"),
        ("It cost $30 and $10.", "price = 40 USD", "refused"),
        ("It cost $30 for 12 months.", "price = 30/12 USD", "refused"),
        ("It cost $40 a month.", "price = 40 USD", "doubted"),
        ("The fare was £4.", "fare = 4 GBP", "cited"),
        ("The fare was 4 pounds.", "fare = 4 GBP", "cited"),
        ("The rate is 15%.", "rate = 15 percent", "cited"),
        ("The rate is 15 per cent.", "rate = 15 percent", "cited"),
        ("The rate is 15%.", "rate = 0.15 percent", "refused"),
        ("She paid half.", "rate = 50 percent", "cited"),
        ("She paid all of it.", "rate = 100 percent", "cited"),
        ("She paid the costs.", "rate = 100 percent", "doubted"),
        ("She paid the costs.", "rate = 60 percent", "refused"),
        ("She weighs a pound.", "weight = 1 kg", "doubted"),
        ("The price under section 4(b) in 2017 was $40.", "price = 40 USD", "cited"),
        ("The price was $40 and the postage came to $5.", "price = 5 USD", "doubted"),
        ("She gets 15 mg per kg.", "dosage = 15 mg/kg", "cited"),
        ("She gets 15 mg/kg.", "amount = 15 mg", "doubted"),
        ("She gets 15 mcg.", "amount = 15 mg", "refused"),
        ("She is a 7-year-old.", "years_old = 7 years", "cited"),
        ("She is aged 7.", "years_old = 7 years", "cited"),
        ("She is 7 months old.", "years_old = 7 years", "refused"),
        ("It has 40 square metres.", "area = 40 m^2", "cited"),
        ("It has 40 m².", "area = 40 m^2", "cited"),
        ("Her fever is 102 °F.", "fever = 102 degF", "cited"),
        ("Her fever is 102 degrees Fahrenheit.", "fever = 102 degC", "refused"),
        ("The pack has 20 tablets.", "pack = 20 tablet", "cited"),
        ("It came on Jan 1st, 2015.", "day = 2015-01-01", "cited"),
        ("It came on Jan 1st, 2015.", "day = 2015-01-02", "refused"),
        ("It came on 03/04/2015.", "day = 2015-03-04", "doubted"),
        ("It came in 2015.", "day = 2015-01-01", "doubted"),
        ("It came in 2015.", "day = 2015-06-01", "refused"),
        ("On 3 May 2024, it did not come.", "day = 2024-05-03", "doubted"),
        ("It is a laptop.", "kind = electronics", "cited"),
        ("It is food.", "kind = software", "doubted"),
        ("It is a toy.", "kind = toy", "refused"),
        ("The box is unopened.", "not opened", "cited"),
        ("The box is still sealed.", "not opened", "cited"),
        ("The box is unopened.", "opened", "doubted"),
        ("The box was opened.", "not opened", "doubted"),
        ("The box was never opened.", "opened", "doubted"),
        ("She has no allergies.", "not allergic", "cited"),
        ("She has no fever.", "not allergic", "doubted"),
        ("She is well.", "allergic", "doubted"),
        ("Her allergies were never recorded.", "not allergic", "refused"),
        ("She is not allergic to latex.", "not allergy(penicillin)", "doubted"),
        ("She has no known allergies.", "complete allergy/1", "cited"),
        ("Her only allergy is to latex.", "complete allergy/1", "cited"),
        ("She has no other allergies.", "complete allergy/1", "cited"),
        ("She is allergic to latex.", "complete allergy/1", "refused"),
        ("Latex is not her only allergy.", "complete allergy/1", "refused"),
        ("There is no record of her allergies.", "complete allergy/1", "refused"),
        ("She has no allergy to latex.", "complete allergy/1", "doubted"),
        ("She has no fever.", "complete allergy/1", "doubted"),
        ("It was opened.", "opened => fine", "refused"),
        ("It was opened.", "open", "refused"),
    ],
)
def test_a_fact_says_what_its_quote_says(text, formula, expected):
    assert judged(MEASURES, text, formula) == expected


FAMILY = (
    "Ann has a son, Bob. From September 1st, 2015 to November 3rd, 2019, Ann and Bob lived in the same home. "
    "In 2017, Ann was paid $33200 and Cy was paid $900. She was also paid $50 for a talk. "
    "Ann and Cy got married on Feb 3rd, 1992. Ann and Cy apply separately. Bob was at college from 2011 to 2014. "
    "Cy lived abroad during 2016. Bob is her only child. Dee has studied since 2012."
)
SENTENCES = [f"{sentence.rstrip('.')}." for sentence in FAMILY.split(". ")]


@pytest.mark.parametrize(
    ("sentence", "formula", "expected"),
    [
        (0, "parent(ann, bob)", "cited"),
        (0, "parent(cy, bob)", "doubted"),
        (1, "lives(bob, home1, 2015-09-01, 2019-11-03)", "cited"),
        (1, "student(bob, 2017)", "cited"),
        (1, "student(bob, 2020)", "refused"),
        (2, "paid(pay1, ann, 2017, 33200 USD)", "cited"),
        (2, "paid(2, cy, 2017, 900 USD)", "cited"),
        (2, "paid(pay1, ann, 2019, 33200 USD)", "doubted"),
        (2, "paid(pay1, ann, 2017, 34100 USD)", "refused"),
        (2, "paid(pay1, ann, 2017, 900 USD)", "doubted"),
        (3, "paid(pay3, ann, 2017, 50 USD)", "cited"),
        (3, "paid(pay3, ann, 2015, 50 USD)", "doubted"),
        (4, "married(ann, cy, 1992-02-03)", "cited"),
        (4, "married(cy, ann, 1992-02-03)", "cited"),
        (5, "not joint_application(cy, ann, 2018)", "cited"),
        (5, "joint_application(cy, ann, 2018)", "doubted"),
        (6, "student(bob, 2013)", "cited"),
        (6, "lives(bob, college, 2011-01-01, 2014-12-31)", "cited"),
        (7, "lives(cy, abroad, 2016-01-01, 2016-12-31)", "cited"),
        (7, "born(cy) = 2016-01-01", "doubted"),
        (8, "complete parent/2", "cited"),
        (9, "student(dee, 2018)", "cited"),
    ],
)
def test_the_words_of_a_case_need_not_be_the_policys(sentence, formula, expected):
    assert judged(GRANTS, FAMILY, formula, SENTENCES[sentence], "Ann gets the grant for 2018.") == expected


@pytest.mark.parametrize(
    ("question", "formula", "quote", "expected"),
    [
        ("Ann gets the grant for the year 2019.", "year = 2019", "the year 2019", "cited"),
        ("If Ann has saved $5, does she get the grant?", "savings(ann) = 5 USD", "Ann has saved $5", "cited"),
        ("What does Ann get with savings of $5?", "savings(ann) = 5 USD", "savings of $5", "cited"),
        ("Ann has saved $5.", "savings(ann) = 5 USD", "Ann has saved $5.", "refused"),
        ("Ann is a parent of Bob.", "parent(ann, bob)", "Ann is a parent of Bob.", "refused"),
        ("Is Ann a parent of Bob?", "parent(ann, bob)", "Ann a parent of Bob", "doubted"),
        ("Is Ann needy?", "needy(ann)", "Ann needy", "refused"),
    ],
)
def test_a_question_may_set_a_fact_and_a_claim_is_no_evidence(question, formula, quote, expected):
    assert judged(GRANTS, "Ann is here.", formula, quote, question) == expected


def test_a_value_that_is_being_tested_does_not_prove_itself():
    inquiry = GRANTS.inquire("Ann is here.", "Bob was born on 2 May 2010.")
    inquiry.set_aside("Ann is here.", "no input is about it")
    assert inquiry.propose("year = 2010", "2010").kind == "cited"
    assert inquiry.solve("year = 2010").reason == "unreadable"


def test_a_case_is_decided_once_it_is_read():
    text = "Mia was born on 2 May 2020. Today is 1 June 2024. She weighs 22 lb but has no known allergies. Thanks."
    inquiry = DOSING.inquire(text, "What is her dose?")
    for formula, quote in [
        ("born = 2020-05-02", "born on 2 May 2020"),
        ("today = 2024-06-01", "Today is 1 June 2024"),
        ("weight = 22 lb", "She weighs 22 lb but has no known allergies."),
    ]:
        assert inquiry.propose(formula, quote).kind == "cited"
    assert inquiry.propose("complete allergy/1").kind == "rejected"
    assert [each.text for each in inquiry.unread()] == ["She weighs 22 lb but has no known allergies.", "Thanks."]
    assert inquiry.solve("dose").reason == "unreadable"

    inquiry.propose("complete allergy/1", "has no known allergies")
    inquiry.set_aside("Thanks.", "a courtesy")
    result = inquiry.solve("dose")
    assert (result.status, result.answer, result.unit) == ("proven", 150, "mg")
    assert inquiry.solve("may_give").missing == ("chart",)
    assert check_stored(result.to_json()).claims() == result.claims()


def read(policy, facts, **options):
    inquiry = policy.inquire(" ".join(facts.values()), "What follows?", **options)
    for formula, quote in facts.items():
        assert (proposal := inquiry.propose(formula, quote)).kind != "rejected", proposal.reason
    return inquiry


def assumed(result):
    assert check_stored(result.to_json()).hypotheses == result.hypotheses
    return [(each.label, each.formula) for each in result.hypotheses]


def test_hypotheses_close_the_lists_that_are_needed():
    facts = {"paid(a, ann, 2017, 5 USD)": "Ann got $5 in 2017.", "needy(cy)": "Cy is needy."}
    off = read(GRANTS, facts).solve("income(ann, 2017)")
    assert (off.reason, off.missing, assumed(off)) == ("incomplete", ("paid",), [])
    assert "--hypotheses would assume that nothing is missing from paid" in off.detail

    on = read(GRANTS, facts, hypotheses=True).solve("income(ann, 2017)")
    assert (on.status, on.answer, on.without_hypotheses) == ("proven_under", 5, "incomplete")
    assert assumed(on) == [("H1", "complete paid/4")]


def test_no_value_is_ever_assumed():
    inquiry = read(GRANTS, {"parent(ann, bob)": "Ann has a son, Bob."}, hypotheses=True)
    assert inquiry.solve("grant(ann)").missing == ("savings(ann)",)
    off = read(DOSING, {"complete allergy/1": "She has no allergies."}).solve("dose")
    assert (off.reason, "--hypotheses" in off.detail) == ("incomplete", False)


def test_a_list_is_not_closed_where_the_policy_says_that_it_lacks_something():
    policy = ankyra.Policy("input signer(p). output valid. rule sound: not signer(ann) => false. signer(bob) => valid.")
    inquiry = policy.inquire("Hello.", hypotheses=True)
    inquiry.set_aside("Hello.", "a greeting")
    assert inquiry.solve().reason == "incomplete"


def test_the_cases_word_for_a_conclusion_is_a_hypothesis():
    facts = {"parent(ann, bob)": "Ann has a son, Bob.", "needy(ann)": "Ann is in need."}
    on = read(GRANTS, facts, hypotheses=True)
    result = on.solve("grant(ann)")
    assert (result.status, result.answer, assumed(result)) == ("proven_under", "yes", [("H1", "needy(ann)")])
    assert on.solve("needy(ann)").reason == on.solve("needy(?who)").reason == "incomplete"

    off = read(GRANTS, facts).solve("grant(ann)")
    (aside,) = off.proof.problem.source.set_aside
    assert (off.reason, aside.quote.text) == ("incomplete", "Ann is in need.")
    assert "hypotheses are off" in aside.reason


@pytest.mark.parametrize("hypotheses", [False, True])
def test_an_answer_that_the_cases_word_goes_against_is_none(hypotheses):
    facts = {
        "parent(ann, bob)": "Ann has a son, Bob.",
        "complete parent/2": "He is her only child.",
        "savings(ann) = 5000 USD": "Ann has saved $5000.",
        "needy(ann)": "Ann is in need.",
    }
    assert read(GRANTS, facts, hypotheses=hypotheses).solve("grant(ann)").reason == "ambiguous"


def test_a_list_that_set_aside_words_bear_on_is_never_assumed_complete():
    policy = ankyra.Policy("input gift(item, amount in USD). output gave. gift(?i, ?a) => gave.")

    def outcome(reason):
        inquiry = policy.inquire("Ann made a gift of under $50.", hypotheses=True)
        inquiry.set_aside("Ann made a gift of under $50.", reason)
        return inquiry.solve()

    assert outcome("a greeting").status == "proven_under"
    assert outcome("it gives no amount for `gift`").missing == ("gift",)


def test_a_sentence_that_is_set_aside_in_part_is_shown():
    inquiry = DOSING.inquire("Mia weighs 22 lb and had some syrup.", "What is her dose?")
    assert inquiry.propose("weight = 22 lb", "Mia weighs 22 lb").kind == "cited"
    inquiry.set_aside("had some syrup", "it gives no amount for `chart`")
    assert "`chart`" in inquiry.solve("dose").proof.problem.source.set_aside[0].reason


def test_a_name_is_held_to_its_first_spelling_whatever_comes_between():
    policy = ankyra.Policy('input visited(place) means "{place} was visited". output far. rule r: visited(?p) => far.')
    inquiry = policy.inquire("We visited New York. We visited Rome.")
    assert inquiry.propose('visited("New York")', "We visited New York").kind == "cited"
    assert inquiry.propose("visited(rome)", "We visited Rome").kind == "cited"
    assert "New York" in inquiry.propose("visited(new_york)", "We visited New York").reason
    assert inquiry.propose('visited("New York")', "We visited New York").kind == "cited"
    assert len(inquiry.premises) == 2


def test_a_facts_own_listed_value_is_not_its_opposite():
    policy = ankyra.Policy(
        "input decree(person, spouse, kind in {divorce, annulment}). decree(?a, ?b, ?k) => free(?a)."
    )
    text = "Ann and Bob got a decree of divorce."
    assert policy.inquire(text, "Is Ann free?").propose("decree(ann, bob, divorce)", text).kind == "cited"
