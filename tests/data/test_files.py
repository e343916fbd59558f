import csv
import warnings
from datetime import date
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ankyra
from ankyra.engine.data import columns
from tests.support.data import holding, typed, values

PEOPLE = 'name,age,paid\nAnn Lee,34,1250.5\nJosé,7,12.25\n"Lee, Jo",1200,0.1\n'
ROWS = [("Ann Lee", 34, Fraction(2501, 2)), ("José", 7, Fraction(49, 4)), ("Lee, Jo", 1200, Fraction(1, 10))]


@pytest.fixture
def load(tmp_path):
    def loaded(content, arity, name="p.csv", syntax="ank", columns=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        db = holding(arity, syntax)
        db.load("p", tmp_path / name, columns)
        return db.rows("p")

    return loaded


@pytest.mark.parametrize(
    "content",
    [
        PEOPLE,
        PEOPLE.replace("\n", "\r\n"),
        PEOPLE.replace("\n", "\r"),
        PEOPLE.encode("utf-8-sig"),
        PEOPLE.encode("utf-16"),
        PEOPLE.replace("é", "e\u0301"),
        PEOPLE.rstrip(),
        f"\n{PEOPLE}\n  \n,,\n",
        PEOPLE.replace("José", "\n José "),
        PEOPLE.replace(",", ";").replace("; Jo", ", Jo"),
        PEOPLE.replace(",", "\t").replace("\t Jo", ", Jo"),
        PEOPLE.replace(",", ", ").replace("Lee,  Jo", "Lee, Jo"),
        PEOPLE.replace("\n", ",\n"),
        PEOPLE.replace("34", '"34.0"').replace("1250.5", "1.2505E+03").replace("0.1", "1e-1"),
    ],
)
def test_files_as_people_save_them(each_loader, load, content):
    assert typed(load(content, 3)) == typed(ROWS)


CELLS = {
    **{text: text for text in ["007", "+15551234567", "2310009E13", "10.0.0.1", "24/7", "'tis", "-x", "1.2.3"]},
    **{str(number): number for number in (0, 9, 10, 1234567, 87654321, 99999999, 100000000)},
    **{text: text for text in ["1:2", "1/2", "12é", "0x1F"]},
    "-0": 0,
    "2.50": Fraction(5, 2),
    "-.5": Fraction(-1, 2),
    "1073741824": 2**30,
    "999999999999999999": 10**18 - 1,
    "9999999999999999999": 10**19 - 1,
    "0.30000000000000004": Fraction("0.30000000000000004"),
    "1e3": 1000,
    "=1/3": Fraction(1, 3),
    "'5": "5",
    "2024-02-29": date(2024, 2, 29),
}


@pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")
def test_what_each_cell_means(each_loader, load):
    content = "".join(f"c{cell}\t{cell}\n" for cell in CELLS)
    assert typed(load(content, 2, "p.facts")) == typed((f"c{cell}", value) for cell, value in CELLS.items())


@pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")
def test_a_number_of_any_length_and_a_name_that_is_one_but_for_a_character(each_loader, load):
    numbers = ["91827364550918273645"[:length] for length in range(1, 21)]
    names = [f"{each[:at]}{odd}{each[at + 1 :]}" for each in numbers for at in range(len(each)) for odd in ":/x"]
    names += [f"0{each}" for each in numbers]
    content = "".join(f"{at}\t{cell}\n" for at, cell in enumerate([*names, *numbers]))
    assert typed(load(content, 2, "p.facts")) == typed(enumerate([*names, *map(int, numbers)]))


@pytest.mark.parametrize(
    ("syntax", "theory"),
    [("ank", "p(?d) & ?d < 2024-03-01 => early(?d)."), ("datalog", 'early(D) :- p(D), D < "2024-03-01".')],
)
def test_a_date_in_a_file_is_the_date_that_the_theory_writes(each_loader, tmp_path, syntax, theory):
    (tmp_path / "p.csv").write_text("day\n2024-02-29\n2024-03-02\n")
    db = ankyra.Reasoner(theory, syntax)
    db.load("p", tmp_path / "p.csv")
    assert [str(day) for (day,) in db.rows("early")] == ["2024-02-29"]


def test_a_doubtful_cell_among_ordinary_names_is_a_name(each_loader, load):
    assert set(load('x\nNA\n"1,5"\nUS\n7\n', 1)) == {("NA",), ("1,5",), ("US",), (7,)}


def test_dates_across_the_calendar(each_loader, load):
    days = [date.fromordinal(n) for n in (*range(1, date.max.toordinal(), 9973), *range(730115, 730190))]
    assert set(load("".join(f"{day}\n" for day in days), 1, "p.facts")) == set(zip(days, strict=True))
    for impossible in ("1900-02-29", "2024-04-31", "2024-13-01", "0000-01-01", "2024-01-00"):
        with pytest.raises(ankyra.InputError, match="no day"):
            load(impossible, 1, "p.facts")


def test_a_facts_file_has_no_header_and_no_quoting(each_loader, load):
    assert set(load('"a\tb,c\nd"\te\n', 2, "p.facts")) == {('"a', "b,c"), ('d"', "e")}
    with pytest.warns(ankyra.TheoryWarning, match="no quoting"):
        assert load('"a"\n', 1, "p.facts") == [('"a"',)]
    assert load("", 2, "p.facts") == load("x\ty\n", 2, "p.TSV") == []


GOOD = "x,y\n" + "a,1\n" * 12


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (GOOD + "b\nc,2\n", "line 14 has 1 value, and the header has 2"),
        (GOOD + "b,2,3\n", "line 14 has 3 values"),
        (GOOD + '"b\nc",2\nd,\n', r"line 16, column 2 \(y\): '' is a missing value"),
        (GOOD + "NULL,2\n", "line 14, column 1 .* is a missing value"),
        (GOOD + "b,n/a\n", "line 14, column 2 .* is a missing value"),
        (GOOD + "b,NaN\n", "line 14, column 2 .* is a missing value"),
        (GOOD + "b,#DIV/0!\n", "line 14, column 2 .* is a missing value"),
        (GOOD + 'b,"1,234.5"\n', "line 14, column 2 .* looks like a formatted number"),
        (GOOD + "b,１２．５\n", "line 14, column 2 .* looks like a formatted number"),
        (GOOD + "b,+5\n", "line 14, column 2 .* looks like a formatted number"),
        ("x;y\na;12,5\n", "line 2, column 2 .* looks like a formatted number"),
        ("x,y\na,31/01/2024\n", "line 2, column 2 .* looks like a date"),
        (GOOD + "b,2023-02-29\n", "line 14, column 2 .* is no day"),
        (GOOD + 'b,"open\nc,2\n', "line 14: unexpected end of data"),
        (GOOD + '"b" c,2\n', "line 14: .* a quoted cell must end with its quote"),
        ((GOOD + "é,2\n").encode("cp1252"), "line 14 is not UTF-8"),
        (GOOD + "b\0,2\n", "line 14 has a NUL"),
        (GOOD + f"b,{'9' * 5000}\n", "line 14, column 2 .* more than 4,000 digits"),
        ("1,2\n3,4\n", "line 1 must be a header"),
        ("Payments,\nx,y\n", "line 1, the header, has 1 value; the theory has 2"),
        ("x,y,z\n1,2,3\n", "line 1, the header, has 3 values; the theory has 2"),
        ("", "the file is empty"),
    ],
)
def test_a_fault_is_named_with_its_line(each_loader, load, content, words):
    with pytest.raises(ankyra.InputError, match=f"p.csv: {words}"):
        load(content, 2)


@pytest.mark.parametrize("rows_before", range(1, 14))
def test_in_one_column_an_empty_line_is_a_missing_value(each_loader, load, rows_before):
    start = "x\n" + "a\n" * rows_before + "\n"
    assert load(start + "\n" * 30, 1) == [("a",)]
    with pytest.raises(ankyra.InputError, match=f"line {rows_before + 2}, column 1 .* missing"):
        load(start + "b\n", 1)


@pytest.mark.parametrize(
    "content",
    [
        "ann,bob\nbob,cat\n",
        "Ann Lee,Paris\nBo Ek,Rome\nCy Orr,Paris\n",
        "p1,nurse\np2,porter\np30,cook\n",
        "ann@a.example,ann\nbo.ek@b.example,bob\n",
        "007,ann\n012,bob\n",
        "9f3a-41c7,open\nb205-77de,shut\n",
        "Zoe\N{COMBINING DIAERESIS},tea\nZoë,milk\n",
    ],
)
def test_a_first_line_that_looks_like_the_rest_is_not_taken_for_a_header(each_loader, load, content):
    with pytest.raises(ankyra.InputError, match="the first line must be a header"):
        load(content, 2)
    assert len(load(f"x,y\n{content}", 2)) == content.count("\n")


@pytest.mark.parametrize(
    "content", ["total,n\ntotal,1\n", "city,kind\nParis,city\n", "c1,c2\np1,p2\n", "column_1,column_2\ncolumn_2,a\n"]
)
def test_a_header_may_share_a_word_with_the_values(each_loader, load, content):
    assert len(load(content, 2)) == 1


def test_a_header_whose_names_are_asked_for_is_one(each_loader, load):
    assert load("source,target\nsource,a\n", 2, columns=["source", "target"]) == [("source", "a")]
    with pytest.warns(ankyra.TheoryWarning, match="first line is read as a header"):
        load("x,y\na,b\nx,y\n", 2, columns=["x", "y"])


def test_a_no_break_space_is_kept_and_pointed_out(each_loader, load):
    with pytest.warns(ankyra.TheoryWarning, match=r"line 14, column 1 .* no-break space"):
        assert ("b\xa0c", 2) in load(GOOD + "b\xa0c,2\n", 2)


@pytest.mark.parametrize("name", ["p.csv", "p.parquet"])
def test_columns_are_picked_by_name(each_loader, tmp_path, name):
    frame, db = pd.DataFrame({"Age": [34, 7], "note": [None, "1,5"], "name": ["ann", "bob"]}), holding(2)
    (frame.to_csv if name == "p.csv" else frame.to_parquet)(tmp_path / name)
    for wanted, words in [(["name", "size"], "no column named size; it has"), (["name"], "1 value; the theory has 2")]:
        with pytest.raises(ankyra.InputError, match=words):
            db.load("p", tmp_path / name, columns=wanted)
    db.load("p", tmp_path / name, columns=["name", "age"])
    assert set(db.rows("p")) == {("ann", 34), ("bob", 7)}


def test_a_stray_name_among_numbers_draws_a_warning(each_loader, load):
    with pytest.warns(ankyra.TheoryWarning, match=r"line 14, column 2 .* 'about 5' is read as a name"):
        assert ("b", "about 5") in load(GOOD + "b,about 5\n", 2)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [("p.xlsx", "", "ends in one of .csv"), ("p.parquet", "x", "not a whole Parquet"), ("p.facts", "1 2\n", "Tabs")],
)
def test_files_of_the_wrong_kind(load, name, content, words):
    with pytest.raises(ankyra.InputError, match=words):
        load(content, 2, name)


def test_a_missing_file_and_an_unmentioned_relation():
    with pytest.raises(ankyra.InputError, match=r"cannot read nowhere.csv: No such file"):
        holding(1).load("p", "nowhere.csv")
    with pytest.raises(ankyra.InputError, match="does not mention q"):
        holding(1).load("q", "nowhere.csv")


def test_parquet_from_a_filtered_frame(each_loader, tmp_path):
    pd.DataFrame({"x": ["007", "b", "c", "d"], "y": [0.1, 2, 3, 4]}).iloc[[0, 1, 3]].to_parquet(tmp_path / "p.parquet")
    db = holding(2)
    db.load("p", str(tmp_path / "p.parquet"))
    assert typed(db.rows("p")) == typed([("007", Fraction(1, 10)), ("b", 2), ("d", 4)])


_cells = st.text("01a.-e\"', \té", max_size=4) | st.sampled_from(["1", "a", '"a,b"', '"a\nb"', "12.50", "NULL", "NA"])


@settings(max_examples=300)
@given(
    rows=st.lists(st.tuples(_cells, _cells), max_size=3),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    kind=st.sampled_from([("p.csv", ","), ("p.facts", "\t")]),
)
def test_the_two_readers_agree(load, monkeypatch, rows, end, kind):
    name, delimiter = kind
    content, outcomes = end.join(map(delimiter.join, [("x", "y"), *rows])), []
    for items in (10**12, 0):
        monkeypatch.setattr(columns, "ITEMS_BEFORE_SWITCHING", items)
        monkeypatch.setattr(columns, "ITEMS_BEFORE_LOADING", items)
        with warnings.catch_warnings(action="error", category=ankyra.TheoryWarning):
            try:
                outcomes.append(typed(load(content, 2, name)))
            except (ankyra.InputError, ankyra.TheoryWarning) as error:
                outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]


@pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")
@pytest.mark.parametrize("suffix", ["csv", "tsv", "facts", "parquet"])
@settings(max_examples=40)
@given(rows=st.integers(1, 2).flatmap(lambda arity: st.lists(st.tuples(*[values] * arity), min_size=1, max_size=4)))
def test_what_is_saved_loads_the_same_facts(each_loader, tmp_path, suffix, rows):
    assume(suffix != "facts" or not any(set(str(value)) & set("\t\r\n") for row in rows for value in row))
    db, again = holding(len(rows[0])), holding(len(rows[0]))
    db.add("p", rows)
    db.save("p", tmp_path / f"p.{suffix}")
    again.load("p", tmp_path / f"p.{suffix}")
    assert typed(again.rows("p")) == typed(rows)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=SUM(A1)", "+1+1", "-2+3", "@cmd", "\t=1", " =1", "007", "5"]
    db = holding(1)
    db.add("p", [(value,) for value in (*texts, "a;=1", -5)])
    db.save("p", tmp_path / "p.csv", ["=name"])
    for delimiter in ",;":
        with (tmp_path / "p.csv").open(newline="") as file:
            cells = {cell for row in csv.reader(file, delimiter=delimiter) for cell in row}
        assert cells == {f"'{text}" for text in (*texts, "=name")} | {"a;=1", "-5"}


def test_a_save_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "p.facts").write_text("old\n")
    db = holding(1)
    db.add("p", [("a\tb",)])
    with pytest.raises(ankyra.InputError, match="cannot hold"):
        db.save("p", tmp_path / "p.facts")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("p.facts", "old\n")]
    with pytest.raises(ankyra.InputError, match="cannot write"):
        db.save("p", tmp_path / "absent" / "p.csv")
