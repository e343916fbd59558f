import subprocess
import sys
from unittest.mock import patch

import pytest

from ankyra.inquiry import Inquiry
from ankyra.logic.errors import InputError, TheoryError

FEATURES = "has_engine(?x) & wheel_count(?x, 4) & power(?x, 150) & door_count(?x, 4)"
DOSE = "Ann is a patient. Give a patient the dose unless they are allergic."
DOSE_RULE = (
    "patient(?x) & unless allergic(?x) => dose(?x)",
    "Give a patient the dose unless they are allergic",
)


def cite(inquiry, *pairs):
    for formula, quote in pairs:
        proposal = inquiry.propose(formula, quote)
        assert proposal.kind == "cited", proposal.reason
    return inquiry


def outcome(result):
    return result.status, result.answer or result.reason, [hypothesis.label for hypothesis in result.hypotheses]


def about_rex(**options):
    return cite(Inquiry("Rex is a dog.", "Is Rex an animal?", **options), ("dog(rex)", "Rex is a dog"))


@pytest.mark.parametrize(
    ("fact", "rule", "question"),
    [
        ("It is raining", "If it is raining, the ground is wet", "Is the ground wet?"),
        ("Идёт дождь", "Если идёт дождь, земля мокрая", "Земля мокрая?"),
    ],
)
def test_rain_is_proven_from_two_quotes(fact, rule, question):
    inquiry = Inquiry(f"{fact}. {rule}.", question)
    assert inquiry.solve("is_wet(ground)").reason == "independent"
    cite(inquiry, ("raining()", fact), ("raining() => is_wet(ground)", rule))
    assert inquiry.propose("is_wet(ground)").kind == "derivable"
    assert outcome(inquiry.solve("is_wet(ground)")) == ("proven", "yes", [])


@pytest.mark.parametrize(
    ("text", "question", "quotes"),
    [
        (
            "The car has an engine, four wheels, 150 horsepower and four doors.",
            "What kind of car is it?",
            ["has an engine", "four wheels", "150 horsepower", "four doors"],
        ),
        (
            "У машины есть двигатель, четыре колеса, 150 лошадиных сил и четыре двери.",
            "Что это за машина?",
            ["есть двигатель", "четыре колеса", "150 лошадиных сил", "четыре двери"],
        ),
    ],
)
def test_the_car_is_a_motor_vehicle_under_two_hypotheses(text, question, quotes):
    inquiry = cite(Inquiry(text, question), *zip(FEATURES.replace("?", "").split(" & "), quotes, strict=True))
    assert inquiry.solve("is_a(x, ?c)", ["car"]).reason == "independent"
    assert inquiry.propose(f"{FEATURES} => is_a(?x, car)").label == "H1"
    assert inquiry.solve("is_a(x, ?c)", ["car"]).reason == "independent"
    assert inquiry.propose("is_a(?x, car) => is_a(?x, motor_vehicle)").label == "H2"
    assert outcome(inquiry.solve("is_a(x, ?c)", ["car"])) == ("proven_under", [{"c": "motor_vehicle"}], ["H1", "H2"])
    assert inquiry.solve("is_a(x, ?c)", ["car", "motor vehicle"]).reason == "independent"


def test_an_unread_sentence_withholds_an_answer_until_it_is_set_aside():
    inquiry = cite(Inquiry("Rex is a dog. Dear all.", "Is Rex a dog?"), ("dog(rex)", "Rex is a dog"))
    assert inquiry.solve("cat(rex)").reason == "independent"
    result = inquiry.solve("dog(rex)")
    assert result.reason == "unreadable"
    assert "Dear all." in result.detail
    inquiry.set_aside("dear all", "a greeting")
    result = inquiry.solve("dog(rex)")
    assert result.answer == "yes"
    assert [(aside.quote.text, aside.reason) for aside in result.proof.problem.source.set_aside] == [
        ("Dear all.", "a greeting")
    ]
    with pytest.raises(InputError, match="not in the text"):
        inquiry.set_aside("Hello.", "a greeting")


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("Tweety is a bird but cannot fly.", ("bird(tweety)", "Tweety is a bird but cannot fly"), "cannot fly"),
        ("Твити — птица, но не летает.", ("bird(tweety)", "Твити — птица"), "не летает"),
    ],
)
def test_a_quote_of_part_of_a_sentence_leaves_its_exception_unread(text, first, second):
    inquiry = cite(Inquiry(text, "Is it so?"), first)
    assert [sentence.text for sentence in inquiry.unread()] == [text]
    assert cite(inquiry, ("not flies(tweety)", second)).unread() == []


def test_quoting_the_whole_text_reads_only_the_sentence_that_is_used():
    text = "Rex is a dog. Tom is a cat. Rex is a dog. Is Rex a dog?"
    inquiry = cite(Inquiry(text, "Is Rex a dog?"), ("dog(rex)", "Rex is a dog. Tom is a cat."))
    assert [sentence.text for sentence in inquiry.unread()] == ["Tom is a cat."]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("animal(rex)", "what the question asks"),
        ("not animal(rex)", "what the question asks"),
        ("dog(?x) => animal(rex)", "what the question asks"),
        ("brown(rex)", "guess about rex"),
        ("dog(?x) & ?x = rex => animal(?x)", "guess about rex"),
        ("raining", "guess about this case"),
        ("brown(?x)", "everything"),
        ("dog(?y) => animal(?x)", "everything"),
        ("dog(?x) => not dog(?x)", "contradicts|everything"),
        ("dog(?x) => big(?x) & not big(?x)", "contradicts"),
        ("dog(?x) => (big(?x) xor big(?x))", "contradicts|everything"),
        ("dog(?x) & unless big(?x) => big(?x) & loud(?x)", "malformed"),
        ("sort size = {big, small}", "needs a quote"),
        ("dog(rex", "notation"),
    ],
)
def test_what_is_no_knowledge_of_the_world_is_rejected(formula, reason):
    inquiry = about_rex()
    inquiry.solve("animal(rex)")
    proposal = inquiry.propose(formula)
    assert proposal.kind == "rejected"
    assert any(part in proposal.reason for part in reason.split("|"))
    assert len(inquiry.premises) == 1


def test_a_hypothesis_that_alone_decides_the_goal_is_rejected():
    inquiry = about_rex()
    inquiry.solve("not (dog(rex) & cat(rex))")
    assert "on its own" in inquiry.propose("dog(?x) => not cat(?x)").reason


def test_a_place_is_of_the_world_and_a_person_is_of_the_case():
    inquiry = Inquiry("Ann lives in Paris. Ann likes Bob.", "Does Ann live in France?")
    cite(inquiry, ("lives_in(ann, paris)", "Ann lives in Paris"), ("likes(ann, bob)", "Ann likes Bob"))
    inquiry.solve("lives_in(ann, france)")
    guesses = ("doctor(bob)", "is_a(bob, doctor)", "works_at(bob, acme)", "lives_in(ann, europe)")
    assert {inquiry.propose(guess).kind for guess in guesses} == {"rejected"}
    assert inquiry.propose("part_of(paris, france)").label == "H1"
    assert inquiry.propose("lives_in(?x, ?a) & part_of(?a, ?b) => lives_in(?x, ?b)").label == "H2"
    assert outcome(inquiry.solve("lives_in(ann, france)")) == ("proven_under", "yes", ["H1", "H2"])


def test_a_guess_gains_nothing_by_coming_before_the_goal_or_the_text():
    inquiry = Inquiry("It barks.", "Is it an animal?")
    assert inquiry.propose("animal(thing)").kind == "hypothesis"
    cite(inquiry, ("barks(thing)", "It barks"))
    assert outcome(inquiry.solve("animal(thing)")) == ("not_proven", "independent", [])


def test_a_hypothesis_is_judged_again_for_each_goal():
    inquiry = about_rex()
    assert inquiry.propose("dog(?x) => not cat(?x)").label == "H1"
    assert inquiry.solve("dog(rex) & cat(rex)").reason == "independent"
    assert outcome(inquiry.solve("cat(rex)")) == ("proven_under", "no", ["H1"])


def test_a_later_quote_overrules_a_hypothesis_and_spares_the_others():
    inquiry = cite(Inquiry("Pingu is a bird. Pingu does not fly.", "Is Pingu an animal?"), ("bird(pingu)", "a bird"))
    assert inquiry.propose("bird(?x) => flies(?x)").label == "H1"
    assert inquiry.propose("bird(?x) => animal(?x)").label == "H2"
    cite(inquiry, ("not flies(pingu)", "Pingu does not fly"))
    assert outcome(inquiry.solve("animal(pingu)")) == ("proven_under", "yes", ["H2"])
    assert inquiry.propose("bird(?x) => flies(?x)").kind == "rejected"


def test_a_repeated_or_derivable_proposal_adds_nothing():
    inquiry = about_rex()
    inquiry.propose("dog(?x) => animal(?x)")
    inquiry.propose("animal(?x) => alive(?x)")
    before = inquiry.premises
    assert inquiry.propose("dog(rex).", "rex is a DOG.").kind == "cited"
    assert inquiry.propose("dog(?x)=>animal(?x)").label == "H1"
    assert inquiry.propose("forall y (dog(y) => alive(y))").kind == "derivable"
    assert inquiry.premises == before


def test_with_hypotheses_off_only_what_follows_needs_no_quote():
    inquiry = about_rex(hypotheses=False)
    assert inquiry.propose("dog(rex)").kind == "derivable"
    assert "hypotheses are off" in inquiry.propose("dog(?x) => animal(?x)").reason


def test_an_absence_rests_on_a_hypothesis():
    inquiry = cite(Inquiry(DOSE, "Does Ann get the dose?"), ("patient(ann)", "Ann is a patient"), DOSE_RULE)
    result = inquiry.solve("dose(ann)")
    assert outcome(result) == ("proven_under", "yes", ["H1"])
    assert result.hypotheses[0].formula == "complete allergic/1"
    assert outcome(inquiry.solve("patient(ann)")) == ("proven", "yes", [])


def test_with_hypotheses_off_an_absence_is_incomplete():
    inquiry = Inquiry(DOSE, "Does Ann get the dose?", hypotheses=False)
    result = cite(inquiry, ("patient(ann)", "Ann is a patient"), DOSE_RULE).solve("dose(ann)")
    assert result.reason == "incomplete"
    assert "allergic" in result.detail


def test_a_quote_that_closes_the_list_replaces_the_hypothesis():
    inquiry = Inquiry(f"{DOSE} Only Bob is allergic.", "Does Ann get the dose?", hypotheses=False)
    cite(inquiry, ("patient(ann)", "Ann is a patient"), DOSE_RULE, ("allergic(bob)", "Bob is allergic"))
    cite(inquiry, ("complete allergic/1", "Only Bob is allergic"))
    assert outcome(inquiry.solve("dose(ann)")) == ("proven", "yes", [])


def test_closing_without_a_quote_and_counting_in_the_query_are_hypotheses():
    inquiry = about_rex()
    assert outcome(inquiry.solve("?n = count(?x for ?x if dog(?x))")) == ("proven_under", [{"n": 1}], ["H1"])
    inquiry.solve("dog(tom)")
    assert inquiry.propose("closed dog/1", "Rex is a dog").kind == "rejected"
    assert inquiry.propose("closed dog/1").label == "H2"
    assert outcome(inquiry.solve("dog(tom)")) == ("proven_under", "no", ["H2"])


def test_a_quote_that_would_make_the_theory_malformed_is_rejected():
    inquiry = Inquiry("Ann goes unless Bob stays. Bob stays if Ann goes.", "Does Ann go?")
    cite(inquiry, ("unless stays(bob) => goes(ann)", "Ann goes unless Bob stays"))
    assert "not stratified" in inquiry.propose("goes(ann) => stays(bob)", "Bob stays if Ann goes").reason


@pytest.mark.parametrize(
    ("query", "check"), [("animal(rex)", "words"), ("beast(rex)", "unchecked"), ("not animal(rex)", "unchecked")]
)
def test_the_query_records_its_check(query, check):
    assert about_rex().solve(query).proof.problem.source.question_check == check


def test_citing_solves_nothing():
    inquiry = Inquiry(" ".join(f"Box {number} is red." for number in range(300)), "Is box 7 red?")
    with (
        patch("ankyra.inquiry.ledger.Decider.decide") as for_ledger,
        patch("ankyra.inquiry.inquiry.decide") as for_answer,
    ):
        cite(inquiry, *((f"red_box({number})", f"Box {number} is red") for number in range(300)))
    assert for_ledger.call_count == for_answer.call_count == 0
    assert inquiry.solve("red_box(7)").answer == "yes"


def test_bad_input_is_one_clear_error():
    for arguments, message in [((" ", "Why?"), "text is empty"), (("Hi.", None), "must be a string")]:
        with pytest.raises(InputError, match=message):
            Inquiry(*arguments)
    with pytest.raises(TheoryError):
        about_rex().solve("animal(")
    assert about_rex().propose("dog(?x) => animal(?x)", "").kind == "rejected"


def test_splitting_sentences_loads_no_dictionary():
    script = "import sys, ankyra.inquiry.source; sys.exit('lemminflect' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_hypotheses_may_make_the_equations_linear_only_together():
    heads, legs = "The ants and hens have 10 heads", "They have 36 legs"
    inquiry = cite(
        Inquiry(f"{heads}. {legs}.", "How many ants are there?"),
        ("ants + hens = 10", heads),
        ("ants * legs_of_an_ant + hens * legs_of_a_hen = 36", legs),
    )
    assert inquiry.solve("ants").answer is None
    assert [inquiry.propose(number).label for number in ("legs_of_an_ant = 6", "legs_of_a_hen = 2")] == ["H1", "H2"]
    assert outcome(inquiry.solve("ants")) == ("proven_under", 4, ["H1", "H2"])
