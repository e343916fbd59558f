"""Tables that could be read with confidence, and wrongly."""

from datetime import date
from fractions import Fraction

import pytest
import xlsxwriter

from ankyra import InputError, Policy
from ankyra.policy.tables import sources
from tests.policy.test_tables import HEADER, ORDERS, TAGS, in_a_folder, outcomes, read, write  # noqa: F401

ALLERGY = Policy("input weight in kg. input allergy(drug). output safe. weight > 0 & not allergy(penicillin) => safe.")


@pytest.mark.parametrize("others", [["12,50"], ["2,5 apples", "3,5 apples"]])
def test_a_slip_in_one_case_rescales_no_other(others):
    assert "could be" in read("number", "1,234", *others)[0]
    assert read("number", "1.234", *others)[0] != 1234


def test_a_row_of_the_wrong_length_settles_nothing():
    policy = Policy("input x in date. input z in date. output y in date. y = x.")
    table = write("a.csv", "case,x,z\na,01/02/2024,\nb,13/02/2024\n")
    assert outcomes(policy, table) == {"a": "unreadable", "b": "unreadable"}


def test_a_date_settles_only_those_of_its_form():
    assert "could be" in read("date", "01/02/2024", "31.01.2024")[0]
    assert read("date", "01.02.2024", "31.01.2024")[0] == date(2024, 2, 1)


def test_a_cell_does_not_overrule_what_its_heading_says():
    assert "does not convert" in read("USD", "$5", heading="x (CAD)")[0]
    assert "its heading says EUR" in read("USD", "$5", heading="x (EUR)")[0]
    assert "does not convert" in read("USD", "5", heading="x_usd (¥)", name="x_usd")[0]
    for note in ("thousands", "$000", "$m", "in millions"):
        assert "its heading says" in read("USD", "$5", heading=f"x ({note})")[0]
    assert read("USD", "$5", heading="x (with tax)") == read("USD", "$5", heading="x (USD)") == [5]
    assert "meaning of its own" in read("", "1", heading="x (1 = no, 2 = yes)")[0]
    assert read("", "1", "0", heading="x (1=yes, 0=no)") == ["yes", "no"]


def test_a_name_that_could_be_the_policys_is_not_taken_for_another():
    assert read('{"Ab", "AB"}', "Ab", "AB") == ["Ab", "AB"]
    assert "could be either" in read('{"Ab", "AB"}', "ab")[0]
    policy = Policy('optional input code in name. output hit. code = "007" | code = "12" | code = "NA" => hit.')
    found = [policy.solve({"code": each}) for each in (7, "7", "12.0", "NA", "007", 12, "'NA", "'7", 8)]
    assert [each.reason or each.answer for each in found] == [*["unreadable"] * 4, *["yes"] * 3, "no", "no"]


@pytest.mark.parametrize("cell", ["latex and penicillin", "Penicillin/latex", "penicillin (rash)", "penicillin?"])
def test_an_item_with_the_policys_name_in_it(cell):
    assert ALLERGY.solve({"weight": "5 kg", "allergy": cell}).reason == "unreadable"
    assert ALLERGY.solve({"weight": "5 kg", "allergy": "latex (rash)"}).answer == "yes"


@pytest.mark.parametrize("heading", ["allergy 2", "allergy.1", "Allergy_2", ""])
def test_a_list_that_goes_on_in_the_next_column(heading):
    table = write("a.csv", f"case,weight,allergy,{heading}\na,5 kg,latex,penicillin\nb,5 kg,latex,\n")
    assert outcomes(ALLERGY, table) == {"a": "unreadable", "b": "yes"}


def test_a_list_that_goes_on_in_a_row_with_no_id():
    found = outcomes(ALLERGY, write("a.csv", "case,weight,allergy\nb,5 kg,none\na,5 kg,latex\n,,penicillin\n"))
    assert (found["a"], found["b"]) == ("unreadable", "yes")
    with pytest.raises(InputError, match="line 3: the row has no case id"):
        TAGS.decide(write("tag.csv", "case,word\na,x\n,y\n"))


@pytest.mark.parametrize(("one", "other"), [("1", "01"), ("1", "1.0"), ("P1", "p 1")])
def test_one_id_in_two_spellings(one, other):
    cases = write("a.csv", f"case,price,member,extra\n{one},$5,no,none\n")
    with pytest.raises(InputError, match=f"the case {other} could be {one}"):
        ORDERS.decide(cases, write("b.csv", f"case,member,coupon\n{other},no,$1\n"))
    with pytest.raises(InputError, match=f"line 3: the case {other} could be {one}"):
        TAGS.decide(write("tag.csv", f"case,word\n{one},x\n{other},y\n"))
    assert outcomes(TAGS, [{"case": one, "tag": "x"}, {"case": other, "tag": []}]) == {one: 1, other: 0}


def test_an_optional_input_under_a_mistyped_id_is_not_lost():
    cases = write("a.csv", "case,price,member,extra\nR17,$5,no,none\n")
    assert outcomes(ORDERS, write("b.csv", "case,coupon\nR17,$1\n"), cases) == {"R17": 4}
    with pytest.raises(InputError, match="line 2: there is no case R71"):
        ORDERS.decide(write("b.csv", "case,coupon\nR71,$1\n"), cases)


def test_an_id_with_a_point_keeps_it():
    assert outcomes(TAGS, write("a.json", '[{"case": 1.5, "tag": []}]')) == {"1.5": 0}


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("second", ["case,coupon,member,price (USD),extra", "case,price (EUR),member,coupon,extra"])
def test_one_export_pasted_under_another(second, is_long, monkeypatch):
    monkeypatch.setattr(sources, "LENGTH_WORTH_ARROW", 0 if is_long else 10**9)
    with pytest.raises(InputError, match="line 3: this is a second header"):
        ORDERS.decide(write("a.csv", f"{HEADER}a,5,no,$1,none\n{second}\nb,1,no,$5,none\n"))


def test_unquoted_thousands_are_no_trailing_delimiter():
    policy = Policy("input price in number. optional input off in number. output y in number. y = price.")
    table = write("a.csv", "case,price,off\na,1,200,\nb,2,300,\nc,900,\n")
    assert outcomes(policy, table) == {"a": "unreadable", "b": "unreadable", "c": 900}


def test_a_case_or_a_table_that_json_gives_twice():
    cases = write("a.json", '{"a": {"tag": []}, "a": {"tag": ["x"]}, "b": {"tag": []}}')
    assert outcomes(TAGS, cases) == {"a": "unreadable", "b": 0}
    twice = '{"may": [{"case": 1, "tag": []}], "may": [{"case": 2, "tag": []}], "june": [{"case": 3, "tag": []}]}'
    with pytest.raises(InputError, match="may: it is given twice"):
        TAGS.decide(write("a.json", twice))


def test_what_a_workbook_does_not_show():
    policy = Policy("input x in kg. output y in kg. y = x.")
    for name in ("plain.xlsx", "hidden.xlsx"):
        with xlsxwriter.Workbook(name) as book:
            page, old = book.add_worksheet(), book.add_worksheet("Old")
            page.write(0, 0, "x")
            for row, form in enumerate(['0.0,"kg"', '[>999]0,"kg";0"g"', '#,##0 "g"'], 1):
                page.write(row, 0, 500, book.add_format({"num_format": form}))
            old.write_column(0, 0, ["x" if name == "hidden.xlsx" else "notes", "5 kg"])
            old.hide()
    assert outcomes(policy, "plain.xlsx") == {"1": "unreadable", "2": "unreadable", "3": Fraction(1, 2)}
    with pytest.raises(InputError, match="sheet Old is hidden"):
        policy.decide("hidden.xlsx")
