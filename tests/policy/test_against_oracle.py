import json
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

import ankyra
from ankyra.stored import check_stored
from tests.support.random_policies import QUESTIONS, answer, as_facts, cases, completed, is_whole, policies


@settings(max_examples=settings().max_examples // 2)
@given(policies(), st.lists(cases(), min_size=3, max_size=3))
def test_an_answer_holds_however_the_case_is_completed(random_policy, several):
    policy, random = ankyra.Policy(random_policy.text), Random(0)
    for case in several:
        unsettled = []
        worlds = [
            random_policy.world(
                completed(case, random), lambda ways, seen=unsettled: seen.append(ways) or random.choice(ways)
            )
            for _ in range(12)
        ]
        is_complete = all(is_whole(case, name) for name in case)
        for question in QUESTIONS:
            result = policy.solve(as_facts(case), question)
            if result.status == "proven":
                assert all(answer(world, question) == result.answer for world in worlds), (question, result.answer)
            elif result.reason == "incomplete":
                assert result.missing
                assert not any(is_whole(case, name.partition("(")[0]) for name in result.missing)
            else:
                assert result.reason in ("ambiguous", "independent")
                assert unsettled or not is_complete


@settings(max_examples=settings().max_examples // 2)
@given(policies(), cases(), st.sampled_from(QUESTIONS))
def test_a_stored_result_checks_and_its_steps_lead_forwards(random_policy, case, question):
    result = ankyra.Policy(random_policy.text).solve(as_facts(case), question)
    stored = result.to_json()
    assert check_stored(stored).to_json() == stored
    assert all(used < step["number"] for step in json.loads(stored)["steps"] for used in step["uses"])


@settings(max_examples=settings().max_examples // 2)
@given(policies(), cases(), st.sampled_from(QUESTIONS))
def test_the_facts_that_the_steps_show_give_the_same_answer(random_policy, case, question):
    policy = ankyra.Policy(random_policy.text)
    result = policy.solve(as_facts(case), question)
    shown = {step.formula for step in result.steps}
    stated = as_facts(case).split(". ")[:-1]
    # A list that is said to be complete, or is optional, must keep its rows.
    whole = {"m", "o", *(fact[9] for fact in stated if fact in shown and fact.startswith("complete"))}
    kept = "".join(f"{fact}. " for fact in stated if fact in shown or fact.split()[0].partition("(")[0] in whole)
    assert result.answer is None or policy.solve(kept, question).answer == result.answer
