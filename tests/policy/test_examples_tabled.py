"""The example policies on their tables. The expected decisions are worked out from the documents."""

import csv
import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples" / "policies"
DOSING = ["dosing.ank", "--facts", "dosing.csv", "--facts", "chart.csv"]
EXPECTED = {
    ("refunds", "refunds.csv"): {
        "R1": ("yes", Fraction("49.90")),  # the 30th day
        "R2": ("no", "no"),  # the 31st
        "R3": ("yes", 120),  # two months from 31 December end on 29 February
        "R4": ("yes", Fraction("169.99")),  # 85% of 199.99 is 169.9915
        "R5": ("yes", Fraction("199.99")),  # late and opened, but faulty
        "R6": ("no", "no"),
        "R7": ("no", "no"),
        "R8": ("incomplete", "incomplete"),  # software, which may have been opened
        "R9": ("yes", 35),  # for clothing that does not matter
        "R10": ("inconsistent", "inconsistent"),  # returned before it was delivered
    },
    ("dosing", "dosing.csv", "chart.csv"): {
        "P1": (150, "yes"),  # 22 lb is 9.979 kg
        "P2": (500, "yes"),  # 570 mg is capped, and makes just 2 g
        "P3": (500, "no"),  # an adult needs no weight; 2,250 mg
        "P4": ("no", "no"),
        "P5": ("no", "no"),
        "P6": ("incomplete", "incomplete"),
        "P7": (300, "incomplete"),
        "P8": ("unreadable", "unreadable"),
    },
    ("access", "access.json"): {
        "A1": ("yes",),  # nurses are clinical, and so staff
        "A2": ("no",),
        "A3": ("yes",),  # trained a day short of 12 months ago
        "A4": ("no",),
        "A5": ("yes",),
        "A6": ("no",),
        "A7": ("incomplete",),
        "A8": ("no",),
    },
}


def decide(name, *files, **options):
    return ankyra.Policy.load(EXAMPLES / f"{name}.ank").decide(*(EXAMPLES / file for file in files), **options)


@pytest.fixture
def run(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("example", EXPECTED)
def test_the_decisions_are_the_documents(example, check):
    found = {}
    for each in decide(*example, check=check):
        found[each.case] = (*found.get(each.case, ()), each.reason or each.answer)
        assert each.status == ("not_checked" if not check else "not_proven" if each.reason else "proven")
    assert found == EXPECTED[example]


def test_a_child_whose_allergies_were_never_recorded_gets_no_dose():
    found = decide("dosing", "dosing.csv", "chart.csv").of("P6", "dose")
    assert (found.answer, found.reason) == (None, "incomplete")
    assert found.missing == ("allergy(examplamycin)", "allergy(penicillin)")


def test_a_chart_that_was_not_loaded_does_not_sum_to_nothing():
    decisions = decide("dosing", "dosing.csv")
    assert "yes" not in [each.answer for each in decisions]
    assert decisions.of("P1", "may_give").missing == ("chart",)
    assert decisions.notes == ["no table gives chart"]


def test_a_bare_22_is_not_22_kg():
    found = decide("dosing", "dosing.csv", "chart.csv").of("P8", "dose")
    assert found.answer is None
    assert "dosing.csv, line 9, column 4 (weight): 22 needs its unit" in found.because
    assert "write 22 kg, or head the column weight (kg)" in found.because


@pytest.mark.parametrize("check", [True, False])
def test_bands_that_overlap_give_no_dose(check):
    policy = ankyra.Policy("""
        input weight in kg.  output dose in mg.
        rule light: weight <= 20 kg => dose = 100 mg.
        rule heavy: weight >= 20 kg => dose = 200 mg.
    """)
    light, both, heavy = policy.decide([{"weight (kg)": each} for each in (19, 20, 21)], check=check)
    assert (light.answer, both.answer, heavy.answer) == (100, None, 200)
    assert (both.reason, both.because) == ("ambiguous", "rule light and rule heavy disagree about dose")


def test_a_reason_names_the_rule_that_decided_and_the_condition_that_failed():
    decisions = decide("refunds", "refunds.csv")
    assert decisions.of("R6", "returnable").because.startswith("rule food applies and overrides rule in_time, since")
    assert "rule in_time needs that the day of the return is on or before" in decisions.of("R2", "returnable").because
    assert decisions.of("R8", "refund").because == "the case does not give opened"


def test_the_terminal_shows_a_table_or_one_case_in_full(run):
    table = run("solve", *DOSING).stdout.splitlines()
    assert table[1].split()[:7] == ["P1", "dose", "150", "mg", "proven", "rule", "child"]
    assert "dose: 6 decided, 1 incomplete, 1 unreadable" in table
    fast = run("solve", *DOSING, "--no-check").stdout
    assert "not checked" in fast
    assert "proven" not in fast
    one = run("solve", *DOSING, "--case", "P1", "--no-check").stdout
    assert all(words in one for words in ("Case P1", "150 mg", "22 lb", "Checked by the kernel"))
    assert run("solve", *DOSING, "--case", "P0").exit_code == 2


def test_stored_results_are_compared_with_the_files_both_ways(run):
    lines = run("solve", *DOSING, "--json").stdout
    assert [list(json.loads(line).items())[-1] for line in lines.splitlines()[::2]] == [
        ("case", f"P{n}") for n in range(1, 9)
    ]
    Path("results.jsonl").write_text(lines)
    assert run("check", "results.jsonl").exit_code == 0
    assert run("check", "results.jsonl", *DOSING[1:]).exit_code == 0
    chart = Path("chart.csv").read_text()
    for changed, words in (
        (chart + "P2,23:00,500\n", 'in case P2, the files have chart("23:00", 500 mg), and the result does not'),
        (chart.replace("P3,20:00,250\n", ""), 'in case P3, the result has chart("20:00", 250 mg)'),
        (chart.replace("P1,none,\n", ""), "in case P1, the result has complete chart/2"),
        (chart.replace("P3,20:00,250", "P3,20:00,much"), "no longer give case P3"),
    ):
        Path("chart.csv").write_text(changed)
        outcome = run("check", "results.jsonl", *DOSING[1:])
        assert outcome.exit_code == 1
        assert words in outcome.stderr


def test_a_case_with_two_values_has_a_result_that_checks(run):
    with Path("refunds.csv").open("a") as file:
        file.write("R1,clothing,50,,,,,\n")
    Path("r.json").write_text(run("solve", "refunds.ank", "--facts", "refunds.csv", "--case", "R1", "--json").stdout)
    assert json.loads(Path("r.json").read_text().splitlines()[0])["reason"] == "inconsistent"
    assert run("check", "r.json", "--facts", "refunds.csv").exit_code == 0


def test_saving_never_replaces_an_input(run):
    before = Path("chart.csv").read_bytes()
    Path("link.csv").symlink_to("chart.csv")
    assert [run("solve", *DOSING, "--save", name).exit_code for name in ("chart.csv", "link.csv", "a.txt")] == [2] * 3
    with pytest.raises(ankyra.InputError, match="another name"):
        ankyra.Policy.load("dosing.ank").decide("dosing.csv", "chart.csv").save("./chart.csv")
    assert Path("chart.csv").read_bytes() == before
    assert run("solve", *DOSING, "--save", "out.csv", "--no-check").exit_code == 0
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["dose (mg)"], row["may_give status"]) for row in (rows[0], rows[6])] == [
        ("150", "not checked"),
        ("300", "incomplete, not checked"),
    ]


def test_one_cases_result_reason_and_page_hold_nothing_of_another(run):
    Path("p.ank").write_text("""
        input n, d in int.  input owner in name.  input item(label).  input size(label) in int.
        output share in number.
        share = (n + sum(size(?x) for ?x if item(?x))) / d.
    """)
    marks = {"../ann": "71717", "Bob": "82828", "bob": "93939", "con": "64646", "<i>": "55355", "x": "46446"}
    cases = [{"case": case, "n": int(mark), "d": 1, "owner": f"o{mark}", "item": []} for case, mark in marks.items()]
    cases[0]["d"] = cases[1]["d"] = 0
    cases[2]["item"], cases[3]["item"], cases[4]["n"] = ["i93939"], ["i64646"], "about 55355"
    Path("cases.json").write_text(json.dumps(cases))
    Path("pages").mkdir()
    assert run("solve", "p.ank", "--facts", "cases.json", "--html", "one.html").exit_code == 2
    lines = run("solve", "p.ank", "--facts", "cases.json", "--json", "--html", "pages").stdout.splitlines()
    pages = [page.read_text("utf-8") for page in Path("pages").iterdir()]
    assert len({page.name.lower() for page in Path("pages").iterdir()} - {"con.html"}) == len(marks)
    reasons = [repr(each) for each in ankyra.Policy.load("p.ank").decide("cases.json", check=False)]
    for texts in (lines, pages, reasons):
        found = [[mark for mark in marks.values() if mark in text] for text in texts]
        assert sorted(found) == sorted([mark] for mark in marks.values())
