import ankyra


def told(theory, query):
    return [(step.wording, step.because) for step in ankyra.solve(theory, query).steps if step.kind != "premise"]


def test_a_proof_by_contradiction_is_told_as_one_and_leaves_out_what_it_does_not_use():
    result = ankyra.solve("p | q. s | t. p => r. q => r.", "r")
    assert [step.formula for step in result.steps if step.kind == "premise"] == ["p | q", "p => r", "q => r"]
    assert [step.kind for step in result.steps[3:]] == ["supposition", *["inference"] * 3, "conclusion"]
    assert all(used < step.number for step in result.steps for used in step.uses)


def test_a_learnt_clause_is_told_as_the_case_that_it_rules_out():
    lines = told("sort s = 1..3. var a, b, c, d in s. distinct(a, b, c). d != a. d != b. d = c => r.", "r")
    assert any(because == "one case" and wording.startswith("suppose that") for wording, because in lines)
    assert any(because.startswith("supposing") for _, because in lines)


def test_worked_steps_put_the_values_in():
    theory = "var bill, fee, each in real. bill = 40. fee = 0.25 * bill. 3 * each = fee + 3."
    wordings = [wording for wording, _ in told(theory, "each + fee / 4")]
    assert wordings == [
        "fee = 0.25 * 40 = 10",
        "3 * each = 10 + 3, so each = 13/3",
        "each + fee / 4 = 13/3 + 10 / 4 = 41/6",
    ]


def test_coupled_equations_are_added():
    ((wording, because),) = told("var a, c in real. a + c = 30. a - c = 4.", "a")
    assert wording == "a = 17"
    assert "adding [a + c = 30] and [a - c = 4]" in because


def test_an_open_value_has_two_solutions_its_range_and_what_would_settle_it():
    result = ankyra.solve("var x, y in real. x + y = 10. x >= 2. y > 3.", "x")
    assert len({step.table for step in result.steps if step.table}) == 2
    wordings = " / ".join(step.wording for step in result.steps)
    assert "in every solution, 2 <= x / in every solution, x < 7 / one more value would settle it: if y =" in wordings


def test_a_conflict_is_minimal():
    result = ankyra.solve("var x, y in real. y = x. x > 5. y > 4. x < 3. z | w.", "y")
    assert len([step for step in result.steps if step.kind == "premise"]) == 2
    assert result.steps[-1].wording == "lines 1 and 2 cannot hold together; without any one of them, the rest can"


def test_each_option_has_a_verdict():
    lines = told("sort s = 1..3. var a, b in s. a < b.", "choose {A: could a = 1, B: could a = 2, C: could a = 3}")
    verdicts = [wording for wording, _ in lines if wording.startswith("option")]
    assert verdicts == ["option A holds", "option B holds", "option C does not hold", "options A and B hold"]


def test_an_absence_and_a_difference_of_names_are_stated():
    *_, (_, because) = told("bird(t). penguin(p). bird(?x) & unless penguin(?x) => f(?x) | g(?x). not g(t).", "f(t)")
    assert "nothing shows that t is penguin" in because
    lines = told("forall x (won(x) => x = ann | x = cy). p | q.", "won(bob)")
    assert any("bob and ann are different names" in because for _, because in lines)
