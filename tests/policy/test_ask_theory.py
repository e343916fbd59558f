"""`ask` with a policy, against a scripted model."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main
from ankyra.llm.reader import prompt
from ankyra.stored import check_stored
from tests.llm.scripted import MODEL, look, reading, run, server, wave

__all__ = ["run", "server"]

DOSING = Path(__file__).parents[2] / "examples" / "policies" / "dosing.ank"
CHILD = "Mia was born on 2 May 2020. Today is 1 June 2024. She weighs 22 lb."
CLEAR = f"{CHILD} She has no known allergies."
QUESTION = "What is her dose?"
DATES = (("born = 2020-05-02", "born on 2 May 2020"), ("today = 2024-06-01", "Today is 1 June 2024."))
WEIGHT = ("weight = 22 lb", "She weighs 22 lb.")
NO_ALLERGY = ("complete allergy/1", "She has no known allergies.")
IN_KILOS = ("weight = 22 kg", "She weighs 22 lb.")
SOUND = reading("dose", *DATES, WEIGHT, NO_ALLERGY)
AGREE = look()
FEE = ankyra.Policy("""
    input member means "the customer is a member".
    optional input waived means "the fee was waived".
    output fee in USD means "the fee".
    default rule standard: fee = 10 USD.
    rule members: member | waived => fee = 0.
""")


def outcome(result):
    return result.status, result.reason or result.answer


@pytest.fixture
def dose(run):
    return lambda text, *replies, **options: run(text, *replies, **{"question": QUESTION, "theory": DOSING, **options})


def test_a_case_takes_a_reading_and_a_look(dose, server):
    result = dose(CLEAR, SOUND, AGREE)
    assert (outcome(result), result.unit) == (("proven", 150), "mg")
    assert {premise.check for premise in result.proof.problem.premises} == {"second_look"}
    assert check_stored(result.to_json()).claims() == result.claims()

    instructions = server.requests[0]["messages"][0]["content"]
    assert "the patient's weight" in instructions
    assert "15 mg/kg" not in instructions
    assert server.shown(0) == {"text": CLEAR, "question": QUESTION}
    assert server.shown(1)["statements"][2]["wording"].startswith("the patient's weight")


@pytest.mark.parametrize("reply", [wave(insist=[3]), wave()])
def test_pounds_read_as_kilograms_end_in_a_refusal(dose, reply):
    result = dose(CLEAR, reading("dose", *DATES, IN_KILOS, NO_ALLERGY), reply)
    assert outcome(result) == ("not_proven", "unreadable")
    assert 'gives "22 lb", not 22 kg' in result.detail


def test_a_wrong_unit_is_repaired(dose):
    result = dose(CLEAR, reading("dose", *DATES, IN_KILOS, NO_ALLERGY), wave((*WEIGHT, 3)), AGREE)
    assert outcome(result) == ("proven", 150)


@pytest.mark.parametrize("guesses", [(), [("complete allergy/1", None)], [("not allergy(penicillin)", None)]])
def test_a_child_whose_allergies_are_never_mentioned_gets_no_dose(dose, guesses):
    result = dose(CHILD, reading("dose", *DATES, WEIGHT, *guesses))
    assert outcome(result) == ("not_proven", "incomplete")
    assert result.missing == ("allergy(examplamycin)", "allergy(penicillin)")
    assert "--hypotheses would assume that nothing is missing from allergy" in result.detail


def test_no_insisting_makes_a_list_complete(dose):
    result = dose(CHILD, reading("dose", *DATES, WEIGHT, ("complete allergy/1", WEIGHT[1])), wave(insist=[4]))
    assert outcome(result) == ("not_proven", "unreadable")


def test_one_set_of_replies_serves_with_hypotheses_and_without(server, tmp_path):
    server.reply(reading("dose", *DATES, IN_KILOS), wave((*WEIGHT, 3)), AGREE)
    options = {"theory": DOSING, "model": MODEL, "api_base": server.api_base, "store": tmp_path}
    on = ankyra.ask(CHILD, QUESTION, hypotheses=True, **options)
    assert outcome(on) == ("proven_under", 150)
    assert [(each.label, each.formula) for each in on.hypotheses] == [("H1", "complete allergy/1")]

    off = ankyra.ask(CHILD, QUESTION, **options)
    assert (off.reason, off.usage.calls, off.usage.stored, len(server.requests)) == ("incomplete", 2, 2, 3)


def test_an_unread_sentence_is_unreadable(dose, server):
    result = dose(f"{CLEAR} She had a rash last time.", SOUND, wave())
    assert outcome(result) == ("not_proven", "unreadable")
    assert server.shown(1)["unread"] == ["She had a rash last time."]


def test_the_look_sees_what_was_set_aside_and_may_have_it_read(run, server):
    waiver = "The fee was waived."
    first = reading("fee", ("not member", "Bo is not a member."), set_aside=[{"sentence": waiver, "reason": "idle"}])
    objection = look(overlooked=[{"quote": waiver, "reason": "it gives waived"}])
    result = run(f"Bo is not a member. {waiver}", first, objection, wave(("waived", waiver)), AGREE, theory=FEE)
    assert outcome(result) == ("proven", 0)
    assert server.shown(1)["left_out"] == [{"quote": waiver, "reason": "set aside: idle"}]


@pytest.mark.parametrize(("verdicts", "expected"), [([AGREE], 10), ([look({1: "he may be one"}), wave()], None)])
def test_the_look_decides_where_the_model_insists(run, server, verdicts, expected):
    first = reading("fee", ("not member", "Bo is a guest."))
    assert run("Bo is a guest.", first, wave(insist=[1]), *verdicts, theory=FEE).answer == expected
    assert "doubt" in server.shown(2)["statements"][0]


def test_with_no_question_the_one_output_is_asked_for(run):
    result = run("Bo is a member.", reading("member", ("member", "Bo is a member.")), AGREE, theory=FEE)
    assert (outcome(result), result.unit) == (("proven", 0), "USD")


def test_a_case_that_gives_nothing_is_incomplete(run):
    nothing = reading("fee", set_aside=[{"sentence": "Bo came by.", "reason": "no input is about it"}])
    assert run("Bo came by.", nothing, theory=FEE).missing == ("member",)


@pytest.mark.parametrize("query", ["true", "yes", "fee = 10 USD", "fee = 12 EUR", "fee = 12", "charge = 12 USD"])
def test_a_query_must_ask_what_the_question_asks(run, query):
    first = reading(query, ("not member", "Bo is not a member."))
    replies = (first, wave(query="fee = 12 USD", insist=[0]), AGREE)
    result = run("Bo is not a member.", *replies, question="Under section 3(b), the fee is $12.", theory=FEE)
    assert outcome(result) == ("proven", "no")


def test_a_claim_does_not_prove_itself(run):
    aside = [{"sentence": "Bo came by.", "reason": "idle"}]
    first = reading("member", ("member", "Bo a member"), set_aside=aside)
    result = run("Bo came by. Is Bo a member?", first, wave(insist=[1]), wave(insist=[1]), theory=FEE)
    assert outcome(result) == ("not_proven", "unreadable")


def test_readings_narration_and_budgets_work_as_ever(dose, server):
    server.reply(*[lambda shown: AGREE(shown) if "statements" in shown else SOUND] * 4, {"narration": "So it is."})
    options = {"theory": DOSING, "model": MODEL, "api_base": server.api_base}
    result = ankyra.ask(CLEAR, QUESTION, readings=2, narrate=True, **options)
    assert (result.answer, result.narration, result.usage.calls) == (150, "So it is.", 5)
    server.reply(SOUND)
    assert ankyra.ask(CLEAR, QUESTION, budget=ankyra.Budget(calls=1), **options).reason == "limit"


def test_the_example_in_the_prompt_is_read(run):
    policy = ankyra.Policy("""
        input mass(parcel) in kg.  input posted(parcel) in date.  input fragile(parcel).  input insured(parcel).
        output postage(parcel) in USD.
        rule heavy: mass(?p) > 1 kg => postage(?p) = 12 USD.
    """)
    problem, reply = prompt("case_extract").split(" For\n")[1].split("\nreply\n")
    problem = json.loads(problem)
    assert run(problem["text"], reply, AGREE, question=problem["question"], theory=policy).answer == "yes"


def test_a_policy_that_leaves_its_document_unread_costs_no_call(run):
    policy = ankyra.Policy('input a. output b. rule r cites "A gives B.": a => b.', document="A gives B. Except C.")
    assert run("It is A.", theory=policy).reason == "unreadable"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "builtin"}, "needs a model"),
        ({"question": None}, r"no question, and the policy has 2 \(dose, may_give\)"),
        ({"logic": "L1"}, "one meaning"),
        ({"theory": "plain.ank"}, "declares no input.*`input "),
        ({"theory": "absent.ank"}, "absent.ank"),
        ({"theory": 3}, "must be an ankyra.Policy"),
    ],
)
def test_bad_input_is_refused_before_any_call(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plain.ank").write_text("var n in int. tenant(?x) => pays(?x).")
    with pytest.raises(ankyra.InputError, match=message):
        ankyra.ask(CLEAR, **{"question": QUESTION, "theory": DOSING, "model": MODEL, **options})


@pytest.mark.parametrize(
    ("flags", "status"), [([], "not_proven"), (["--no-hypotheses"], "not_proven"), (["--hypotheses"], "proven_under")]
)
def test_the_command_allows_hypotheses_only_when_asked(server, flags, status):
    server.reply(reading("dose", *DATES, WEIGHT), AGREE)
    arguments = ["ask", f"{CHILD} {QUESTION}", "--theory", str(DOSING), "--model", MODEL, "--api-base", server.api_base]
    assert json.loads(CliRunner().invoke(main, [*arguments, "--json", *flags]).stdout)["status"] == status
