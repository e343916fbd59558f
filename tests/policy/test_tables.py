import csv
import json
from datetime import date, datetime
from fractions import Fraction
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import ankyra
from ankyra import InputError, Policy
from ankyra.policy.tables import sources

ORDERS = Policy("""
    input price in USD.  input member.  optional input coupon in USD.  input extra(item, amount in USD).
    output total in USD.
    rule plain: total = price + sum(?a for ?i, ?a if extra(?i, ?a)) - (if coupon then coupon else 0 USD).
    rule members overrides plain: member => total = 0.
""")
TAGS = Policy(
    "input tag(word). optional input flag(word). output n in int. n = count(?w for ?w if tag(?w) | flag(?w))."
)
HEADER = "case,price (USD),member,coupon,extra\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def outcomes(policy, *tables):
    return {each.case: each.reason or each.answer for each in policy.decide(*tables)}


def read(kind, *cells, heading="x", delimiter=",", name="x"):
    """What each cell of one column comes to, or else the message."""
    with open("column.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("case", heading), *enumerate(cells)])
    policy = Policy(f"input {name}{kind and f' in {kind}'}. output y. y.")
    return [each.because if each.reason else each.answer for each in policy.decide("column.csv", query=name)]


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("kg", "22 lb", Fraction("9.97903214")),
        ("kg", "1500g", Fraction(3, 2)),
        ("kg", "2 KG", 2),
        ("mg/kg", "15 mg per kg", 15),
        ("m^2", "2 m²", 2),
        ("USD", "$1,234.50", Fraction("1234.5")),
        ("USD", "($12.00)", -12),
        ("USD", "-$5", -5),
        ("USD", "USD 5", 5),
        ("CAD", "$5", 5),
        ("EUR", "1.234,50\xa0€", Fraction("1234.5")),
        ("percent", "15%", 15),
        ("number", "1 234,5", Fraction("1234.5")),
        ("number", "1'234'567", 1234567),
        ("number", "12,34,567", 1234567),
        ("number", "0,125", Fraction(1, 8)),
        ("number", "1.234", Fraction("1.234")),
        ("number", "−1.5E+3", -1500),
        ("number", "４９．５", Fraction(99, 2)),
        ("int", " 7.00 ", 7),
        *(
            ("date", cell, date(2024, 1, 31))
            for cell in (
                *("2024-01-31", "2024/1/31", "20240131", "31.01.2024", "1/31/2024", "31-Jan-2024", "45322"),
                *("Wednesday, January 31st, 2024", "2024-01-31 14:05", "2024-01-31T00:00:00.000Z", "1/31/2024 2:05 PM"),
            )
        ),
        *(("", cell, "yes") for cell in ("Yes", "TRUE", "y", "1", "✓")),
        *(("", cell, "no") for cell in ("NO", "false", "n", "0")),
        ("{on_call, none}", "On call", "on_call"),
        ("{on_call, none}", "None", "none"),
        ("name", "007", "007"),
        ("name", "'NA", "NA"),
    ],
)
def test_cells_as_people_write_them(kind, cell, value):
    assert read(kind, cell) == [value]


@pytest.mark.parametrize(
    ("kind", "cell", "words"),
    [
        ("kg", "22", "22 needs its unit"),
        ("kg", "0", "needs its unit"),
        ("kg", "22 m", "does not convert"),
        ("mg", "5 Mg", "does not convert"),
        ("kg", "(22 kg)", "must be a number in kg"),
        ("days", "5-day", "must be a number"),
        ("USD", "€5", "does not convert"),
        ("number", "15%", "must be a number, not"),
        ("number", "1,234", "could be 1234 or 1.234"),
        ("number", "1,23,4", "must be a number"),
        ("number", "5-10", "must be a number"),
        ("number", "#DIV/0!", "formula or error"),
        ("0..5", "6", "must be one of 0..5"),
        ("date", "01/02/2024", "could be 2024-02-01 or 2024-01-02"),
        ("date", "31/01/24", "century"),
        ("date", "2023-02-29", "no day of the calendar"),
        ("date", "2024-01-31T23:00:00Z", "time zones"),
        ("date", "2024", "not a date"),
        ("", "maybe", "must be yes or no"),
        ("{food, toys}", "fod", "did you mean food?"),
    ],
)
def test_a_cell_with_no_one_meaning_is_refused_by_its_place(kind, cell, words):
    (message,) = read(kind, cell)
    assert message.startswith("column.csv, line 2, column 2 (x): ")
    assert words in message


@pytest.mark.parametrize("kind", ["", "kg", "date", "name"])
def test_what_is_empty_is_missing(kind):
    assert set(read(kind, "", " ", "NULL", "n/a", "-", "?", "none")) == {"the case does not give x"}


def test_a_column_settles_its_doubtful_cells():
    assert read("number", "1,234", "2.5") == [1234, Fraction(5, 2)]
    assert read("number", "1,234", "1.234", "2,5", "3,5")[:2] == [Fraction("1.234"), 1234]
    assert read("number", "1,234", "2,5", delimiter=";")[0] == Fraction("1.234")
    assert "could be" in read("number", "1.234", "7", delimiter=";")[0]
    assert "could be" in read("number", "1,234", "2,5", "2.5")[0]
    assert read("date", "01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert read("date", "01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)
    assert "could be" in read("date", "01/02/2024", "02/13/2024", "13/02/2024")[0]
    assert read("date", "01/02/2024", heading="x (DD/MM/YYYY)") == [date(2024, 2, 1)]
    assert "no day" in read("date", "13/02/2024", heading="x (mm/dd/yyyy)")[0]


def test_a_unit_may_be_in_the_heading_or_the_name():
    for heading in ("body weight (g)", "BodyWeight [g]", "body_weight_g", "Body weight in grams", "body weight, g"):
        assert read("kg", "500", "2 kg", heading=heading, name="body_weight") == [Fraction(1, 2), 2]
    assert read("kg", "3", heading="weight_kg", name="weight_kg") == [3]
    assert read("days", "3", heading="days late", name="days_late") == [3]
    for kind, name in (("kg", "weight_lb"), ("minutes", "min_wait")):
        assert "needs its unit" in read(kind, "3", heading=name, name=name)[0]
    assert "must be a number, not" in read("number", "3", heading="x (thousands)")[0]
    assert "does not convert" in read("USD", "3", heading="x_eur")[0]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", HEADER + "007,1200.5,no,,none\nb,3,yes,,\n", "utf-8"),
        ("a.csv", 'Extra,COUPON,Member,"Price (USD)",Case ID\r\nnone,,N,"1,200.50",007\r\n,,Y,3,b', "utf-8-sig"),
        (
            "a.csv",
            "sep=;\nOrders, May\n\n" + HEADER.replace(",", ";") + "007;1.200,5;no;;none\n;;;;\nb;3;yes;;\n",
            "utf-8",
        ),
        ("a.tsv", (HEADER + "007,1200.5,no,,none\n" + HEADER + "b,3,yes,,\n").replace(",", "\t"), "utf-16"),
        ("a.csv", HEADER + '"=""007""",1200.5,no,,none,\n b , 3 , yes ,,,\n', "utf-8"),
        ("a.json", '[{"case":"007","price":"$1200.5","member":false,"extra":[]},{"case":"b","member":true}]', "utf-8"),
        ("a.json", '{"007":{"price_usd":1200.5,"member":false,"extra":[]},"b":{"member":true}}', "utf-16"),
        ("a.jsonl", '{"id":"007","price_usd":1200.5,"member":0,"extra":[]}\n\n{"id":"b","member":1}\n', "utf-8"),
        (
            "a.json",
            '{"orders":[{"case":"007","price":"$1200","member":"no"},{"case":"b","member":"yes"}],'
            '"extra":[{"case":"007","item":"box","amount":"$0.5"}]}',
            "utf-8",
        ),
    ],
)
@pytest.mark.parametrize("is_long", [False, True])
def test_files_as_people_save_them(name, text, encoding, is_long, monkeypatch):
    monkeypatch.setattr(sources, "LENGTH_WORTH_ARROW", 0 if is_long else 10**9)
    assert outcomes(ORDERS, write(name, text, encoding)) == {"007": Fraction("1200.5"), "b": 0}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, lambda d: pd.DataFrame(d).convert_dtypes()])
def test_frames(frame):
    cases = {"case": [1, 2, 3], "price_usd": [0.1, None, 5.0], "member": [False, False, None], "coupon": [None] * 3}
    extras = {"case": [1, 1, 2], "item": ["a", "b", "a"], "amount (USD)": [0.1, 0.1, 1.0]}
    expected = {"1": Fraction(3, 10), "2": "incomplete", "3": "incomplete"}
    assert outcomes(ORDERS, {"orders": frame(cases), "extra": frame(extras)}) == expected
    assert (
        outcomes(ORDERS, {"orders": frame(cases), "extra": Path(write("x.csv", "case,item,amount\n1,a,$1"))})["1"] > 1
    )
    assert outcomes(TAGS, frame({"tag": [["a", "b"], [], None]})) == {"1": 2, "2": 0, "3": "incomplete"}


def test_a_pandas_index_and_its_times():
    frame = pd.DataFrame({"x": pd.to_datetime(["2024-01-31", None])}, index=pd.Index(["a", "b"], name="case"))
    policy = Policy("input x in date. output y in date. y = x.")
    assert outcomes(policy, frame) == {"a": date(2024, 1, 31), "b": "incomplete"}


def test_a_workbook_with_formats_formulas_and_a_sheet_for_a_list():
    policy = Policy("""
        input price in EUR.  input rate in percent.  input day in date.  input tag(word).  output cost in EUR.
        day = 2024-01-31 & tag(sale) => cost = price * rate.
    """)
    with xlsxwriter.Workbook("book.xlsx", {"date_1904": True}) as book:
        formats = [book.add_format({"num_format": each}) for each in ("000", "#,##0.00 [$€-407]", "0%", "dd/mm/yy")]
        page, tags = book.add_worksheet("Cases"), book.add_worksheet("Tag")
        book.add_worksheet("Notes").write_column(0, 0, ["Read me", "Made in May"])
        page.write(0, 0, "Orders")
        page.write_row(2, 0, ["case", "price", "rate", "day"])
        for row in range(1, 5):
            for at, value in enumerate([row, 0.1 + 0.2, 0.5, datetime(2024, 1, 31)]):
                page.write(row + 2, at, value, formats[at])
            tags.write_row(row, 0, [f"00{row}", "sale"])
        tags.write_row(0, 0, ["case", "word"])
        page.write(4, 3, 45322 - 1462)
        page.write_formula(5, 1, "=2*3", formats[1], 6)
        page.write_formula(6, 1, "=2*3", formats[1])
    assert outcomes(policy, "book.xlsx") == {
        "001": Fraction("0.15"),
        "002": Fraction("0.15"),
        "003": 3,
        "004": "unreadable",
    }
    message = policy.decide("book.xlsx").of("004").because
    assert message.startswith("book.xlsx, sheet Cases, row 7, column 2 (price): it is a formula with no value")
    with pytest.raises(InputError, match="damaged"):
        policy.decide(write("broken.xlsx", "case\n"))


def test_a_merged_cell_speaks_for_each_of_its_rows():
    with xlsxwriter.Workbook("book.xlsx") as book:
        page = book.add_worksheet()
        page.merge_range("A1:E1", "Orders")
        for row, cells in enumerate(
            [("case", "price", "member", "extra", "coupon"), *[(n, "$5", "no", "none") for n in "ab"]]
        ):
            page.write_row(row + 1, 0, cells)
        page.merge_range("E3:E4", "$1")
    assert outcomes(ORDERS, "book.xlsx") == {"a": 4, "b": 4}


def test_a_list_is_complete_only_where_the_case_gives_it():
    cases = write("cases.csv", "case,price,member\n" + "".join(f"{case},$1,no\n" for case in "abcdefg"))
    rows = "b,x,2\na,none,\nb,y,2\nd,x,\nd,y,1\ne,,\nf,x,2\nf,x,2\ng,none,\ng,x,1\n"
    assert outcomes(ORDERS, cases, write("Extra.csv", "case,item,amount ($)\n" + rows)) == {
        "a": 1,
        "b": 5,
        **dict.fromkeys("cde", "incomplete"),
        **dict.fromkeys("fg", "unreadable"),
    }


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        *[("a; b;", 2), (["a"], 1), ("None", 0), ([], 0), ("'no", 1)],
        *((cell, "incomplete") for cell in (None, "", "unknown", "a; ?", ["a", None])),
        *((cell, "unreadable") for cell in ("a, b", "yes", False, "none; a", "a; a", {"a": False}, [{"wrd": "a"}])),
    ],
)
def test_a_list_in_a_cell(cell, outcome):
    result = TAGS.solve({"tag": cell})
    assert (result.reason or result.answer) == outcome


def test_values_by_key():
    policy = Policy("input born(who) in date. output gap in days. gap = born(ann) - born(bob).")
    ann, bob = "2020-01-03", date(2020, 1, 1)
    for born in ({"Ann": ann, "bob": bob}, [["ann", ann], ["bob", bob]], [{"who": "ann", "value": ann}, ("bob", bob)]):
        assert policy.solve({"born": born}).answer == 2
    assert policy.solve({"born": {"ann": ann, "bob": None}}).missing == ("born(bob)",)
    optional = Policy("optional input died(who) in date. output dead. died(ann) => dead.")
    assert [optional.solve({"died": {"ann": each}}).answer for each in ("none", None, ann)] == ["no", "no", "yes"]
    table = write("born.csv", f"case,who,born\n1,ann,{ann}\n1,bob,{bob}\n2,ann,{ann}\n2,ann,{bob}\n")
    assert outcomes(policy, table) == {"1": 2, "2": "inconsistent"}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_file_names_the_same_lines(end, monkeypatch):
    text = "May\n\n" + HEADER + "a,1,no,,none\n\n,,,,\nb,x,no,,none\n,1,no,,none\na,2,NA,,\nc,NULL,no,,none\n\n"
    short = list(ORDERS.decide(write("a.csv", text.replace("\n", end))))
    monkeypatch.setattr(sources, "LENGTH_WORTH_ARROW", 0)
    monkeypatch.setattr(sources, "of_rows", None)
    assert list(ORDERS.decide("a.csv")) == short
    assert short[1].because.startswith("a.csv, line 7, column 2")


def test_a_fault_spoils_no_other_case():
    rows = "a,1,no,,none\nb,2,no,,none\nb,3,no,,none\nc,1,234,no,,\nd,4,no,,none\n"
    rows += "d,4.0,,$1,none\n,5,no,,none\ne,6,no\nf,1,no,?,none\n"
    decisions = ORDERS.decide(write("a.csv", HEADER + rows))
    assert [each.reason or each.answer for each in decisions] == [
        1,
        "inconsistent",
        "unreadable",
        3,
        *["unreadable"] * 3,
    ]
    assert decisions.of("b").because == (
        "the case gives both price = 2 USD and price = 3 USD: "
        "a.csv, line 3, column 2 (price (USD)) and a.csv, line 4, column 2 (price (USD))"
    )
    assert decisions.of("c").because == "a.csv, line 5: it has 6 cells, and the header has 5"
    lines = write("a.jsonl", '{"tag": ["a"]}\n{"tag": [\n{"tag": [], "tag": ["b"]}\n7\n')
    assert outcomes(TAGS, lines) == {"1": 1, **dict.fromkeys("234", "unreadable")}
    repeated = [{"case": 1, "tag": "a"}, {"case": 1, "tag": "b"}, {"case": 2, "tag": "a"}, {"case": 2, "tag": "a"}]
    assert outcomes(TAGS, repeated) == {"1": "unreadable", "2": 1}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.csv": "case,prise,member,coupon\n1,$1,no,\n"}, "prise is no input; did you mean price?"),
        ({"a.csv": "case,price,member,voucher\n1,$1,no,$1\n"}, "nothing gives the optional coupon"),
        (
            {"a.csv": HEADER + "1,1,no,,\n", "b.csv": "case,price,voucher\n2,$1,$1\n"},
            "b.csv: nothing gives the optional",
        ),
        ({"a.csv": HEADER + "1,1,no,,\n", "extras.csv": "case,item,amount\n1,x,$1\n"}, "if it lists extra, name it so"),
        (
            {"a.csv": HEADER + "07,1,no,,\n", "extra.csv": "case,item,amount\n7,x,$1\n"},
            "line 2: there is no case 7; did",
        ),
        ({"a.csv": HEADER + "1,1,no,,\n", "extra.csv": "case,item,amount\n,x,$1\n"}, "line 2: the row has no case id"),
        ({"a.csv": HEADER + "1,1,no,,\n", "extra.csv": "case,item,sum\n1,x,$1\n"}, "needs a column amount"),
        ({"a.csv": HEADER + "1,1,no,,\n", "extra.csv": ""}, "extra.csv is empty"),
        ({"a.csv": "price\n$1\n", "extra.csv": "case,item,amount\n1,x,$1\n"}, "a.csv needs a `case` column"),
        ({"a.csv": "case,price,extra(box)\n1,$1,yes\n"}, "has only part of an input"),
        ({"a.csv": "1,1,no,,none\n" + HEADER}, "line 1: this looks like a case"),
        ({"a.csv": HEADER + '1,"1,no,,\n2,1,no,,\n'}, "line 2: .*must end with its quote"),
        ({"a.json": '[{"price": }]'}, "not JSON: Expecting value, at line 1, column 12"),
        ({"a.xls": ""}, "ends in .csv"),
    ],
)
def test_what_could_lose_an_input_stops_the_run(files, words):
    with pytest.raises(InputError, match=words):
        ORDERS.decide(*(write(*each) for each in files.items()))


@pytest.mark.parametrize("key", ["cupon", "voucher"])
def test_one_record_that_misnames_an_optional_input_is_refused(key):
    case = {"price": "$3", "member": False, "extra": [], "note": "x"}
    decisions = ORDERS.decide([{**case, "coupon": "$1"}, {**case, key: "$1"}, case])
    assert [each.reason or each.answer for each in decisions] == [2, "unreadable", 3]
    assert decisions.notes == [f"the cases: these are no inputs, and are not used: note, {key}"]


def test_saved_text_stays_text():
    policy = Policy("input x in name. input n in int. output y in name. output z in number. y = x. z = 1 / n.")
    decisions = policy.decide([{"case": "=A1", "x": "@SUM(1)", "n": 3}, {"case": "007", "x": "+b", "n": 4}])
    for suffix in ("csv", "xlsx", "json", "jsonl"):
        decisions.save(f"out.{suffix}")
    header, *rows = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["case", "y", "y status", "y reason", "z", "z status", "z reason"]
    assert [(*row[:3], row[4]) for row in rows] == [
        ("'=A1", "'@SUM(1)", "proven", "'1/3"),
        ("'007", "'+b", "proven", "0.25"),
    ]
    cells = [
        (row[at].value, row[at].data_type) for row in openpyxl.load_workbook("out.xlsx").active[2:3] for at in (0, 1, 4)
    ]
    assert cells == [("=A1", "s"), ("@SUM(1)", "s"), ("1/3", "s"), ("007", "s"), ("+b", "s"), (0.25, "n")]
    saved = json.loads(Path("out.json").read_text())
    assert saved == list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert [(row["case"], row["z"]) for row in saved] == [("=A1", "1/3"), ("007", 0.25)]


def test_a_decision_is_neither_true_nor_false():
    with pytest.raises(ankyra.AnkyraError):
        bool(TAGS.decide([{"tag": []}]).of(1))
