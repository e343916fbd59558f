import os
import zlib
from io import BytesIO
from itertools import pairwise

import docx
import pypdf
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import ankyra
from ankyra.policy.compiling.outline import Outline, place_of
from ankyra.policy.documents import read_document

W = nsdecls("w")


def pdf(*pages, spoil=lambda stream: stream):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = "".join(f"<{line.encode('cp1252').hex()}> Tj 0 -14 Td " for line in lines)
        stream = spoil(zlib.compress(f"BT /F 11 Tf 50 750 Td {shown}ET".encode()))
        page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        objects.append(page.encode() % (len(objects) + 2))
        objects.append(b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(stream), stream))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(data))


def locked(password):
    writer, saved = pypdf.PdfWriter(clone_from=BytesIO(pdf(["Food cannot be returned."]))), BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(saved)
    return saved.getvalue()


def word(*paragraphs, build=lambda document: None):
    document, saved = docx.Document(), BytesIO()
    build(document)
    for xml in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {W}>{xml}</w:p>"))
    document.save(saved)
    return saved.getvalue()


def run(words, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(data)
        return read_document(tmp_path / name)

    return read


def places(text):
    return {each.text: place_of([each]) for each in Outline(text).sentences}


def test_a_pdf_keeps_its_pages_headings_and_sentences(read):
    pages = (
        ["§ 4. Returns", "(a) An item may be returned as set out in subsection", "(b) of this section, within"],
        ["30 days.", "(b) Food cannot be returned."],
    )
    assert places(read("rules.pdf", pdf(*pages))) == {
        "Returns": "§ 4, page 1",
        "An item may be returned as set out in subsection (b) of this section, within 30 days.": "§ 4(a), page 1",
        "Food cannot be returned.": "§ 4(b), page 2",
    }


def test_a_policy_checks_its_quotes_in_a_pdf_that_anyone_may_open(tmp_path):
    (tmp_path / "rules.pdf").write_bytes(locked(""))
    rule = 'source "rules.pdf". input food. rule r cites "Food cannot be returned.": food => kept.'
    (tmp_path / "rules.ank").write_text(rule)
    assert ankyra.Policy.load(tmp_path / "rules.ank").solve("food.", "kept").answer == "yes"


def test_word_keeps_headings_numbers_tables_notes_and_margins(read):
    def build(document):
        document.add_heading("Dosing", 1)
        table = document.add_table(3, 2)
        for at, words in enumerate(["Age", "Dose", "child", "5 mg", "infant", ""]):
            table.cell(*divmod(at, 2)).text = words
        table.cell(1, 1).merge(table.cell(2, 1))
        document.add_paragraph("Weigh first.", "List Number")
        document.sections[0].footer.paragraphs[0].text = "Adults only."
        levels = [("decimal", "%1."), ("lowerLetter", "(%2)"), ("lowerRoman", "(%3)")]
        scheme = "".join(
            f'<w:lvl w:ilvl="{at}"><w:start w:val="{1 if at else 7}"/><w:numFmt w:val="{style}"/>'
            f'<w:lvlText w:val="{label}"/></w:lvl>'
            for at, (style, label) in enumerate(levels)
        )
        numbering = document.part.numbering_part.element
        numbering.append(parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{scheme}</w:abstractNum>'))
        numbering.append(parse_xml(f'<w:num {W} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
        note = f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{run("Except at night.")}</w:p></w:footnote></w:footnotes>'
        part = Part(PackURI("/word/footnotes.xml"), "application/xml", note.encode(), document.part.package)
        document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)

    def item(level, words):
        return f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr></w:pPr>{run(words)}'

    items = [item(0, "Give:"), item(1, "by mouth;"), item(1, "by vein:"), item(2, "slowly."), item(0, "Wait.")]
    inline = [
        run("Up to 10") + run("3", '<w:vertAlign w:val="superscript"/>') + run(" or 9", "<w:strike/>"),
        '<w:r><w:footnoteReference w:id="2"/><w:sym w:font="Symbol" w:char="F0A3"/><w:noBreakHyphen/></w:r>',
        f"<w:hyperlink>{run('linked')}</w:hyperlink><w:sdt><w:sdtContent>{run(' chosen')}</w:sdtContent></w:sdt>",
        f"<w:r><w:pict><w:txbxContent><w:p>{run('boxed')}</w:p></w:txbxContent></w:pict></w:r>",
    ]
    text = read("rules.docx", word(*items, "".join(inline), build=build))
    assert text.split("\n\n") == [
        "# Dosing",
        "| Age | Dose |\n| child | 5 mg |\n| infant | 5 mg |",
        "1. Weigh first.",
        "7. Give:",
        "    (a) by mouth;",
        "    (b) by vein:",
        "        (i) slowly.",
        "8. Wait.",
        "Up to 10³~~ or 9~~ [footnote 2]≤-linked chosen boxed",
        "# Notes and margins",
        "[footnote 2] Except at night.",
        "Adults only.\n",
    ]
    assert places(text)["slowly."] == "Dosing > 7(b)(i)"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", lambda: pdf([]), "as in a scan"),
        ("a.pdf", lambda: pdf(["One."], [], ["Three."]), "no text on page 2"),
        ("a.pdf", lambda: locked("secret"), "encrypted"),
        ("a.pdf", lambda: pdf(["One."])[:300], "damaged"),
        (
            "a.pdf",
            lambda: pdf([f"Line {n}." for n in range(40)], spoil=lambda s: s[:150] + bytes(9) + s[159:]),
            "damaged",
        ),
        ("a.pdf", lambda: pdf([f"Line {n}." for n in range(40)], spoil=lambda s: s[:-60]), "damaged"),
        ("a.pdf", lambda: b"Not one.", "is not a PDF"),
        ("a.docx", lambda: word(f"<w:ins>{run('not')}</w:ins>"), "tracked changes"),
        ("a.docx", lambda: word("<w:del><w:r><w:delText>not</w:delText></w:r></w:del>"), "tracked changes"),
        ("a.docx", lambda: word(run("One."))[:2000], "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "encrypted"),
        ("a.doc", lambda: b"{\\rtf1 One.}", "rich text"),
        ("a.txt", lambda: b"Caf\xe9 rules", "not UTF-8"),
        ("a.bin", lambda: b"rules\0\1", "not text"),
    ],
)
def test_what_cannot_be_read_in_full_is_refused(read, name, data, cause):
    with pytest.raises(ankyra.InputError, match=f"cannot read .*{name}: .*{cause}"):
        read(name, data())


def test_only_regular_files_within_the_limit_are_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(50_000_001)
    for name, cause in (("pipe", "regular"), (".", "regular"), ("huge.txt", "limit"), ("absent", "No such file")):
        with pytest.raises(ankyra.InputError, match=cause):
            read_document(tmp_path / name)


STATUTE = """§12. Leave

(h) Kinds

    (1) In general

    Leave is granted for-

        (A) illness of-

            (i) the worker, or

            (ii) a child, and

        (B) study,

    unless it is refused.

(i) Pay

Leave is paid. It is taxed.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_places_and_lead_ins_come_from_the_labels(newline):
    found = {each.text: each for each in Outline(STATUTE.replace("\n", newline)).sentences}
    assert place_of([found["a child, and"]]) == "§ 12(h)(1)(A)(ii)"
    assert place_of([found["illness of-"], found["study,"]]) == "§ 12(h)(1)"
    assert place_of([found["unless it is refused."]]) == "§ 12(h)(1)"
    assert place_of([found["It is taxed."]]) == "§ 12(i)"
    assert [each.text for each in found["a child, and"].leads] == ["Leave is granted for-", "illness of-"]
    assert not found["Leave is paid."].leads


@pytest.mark.parametrize(
    "text",
    [
        STATUTE,
        "\ufeffTitle\n=====\n\n1.1 Scope\n(a)(1) One. Two\niv. four\n\n**2.** Bold\n- [x] done\n\n> Quoted 3.5 kg.",
        "| Age | Dose |\n|---|---|\n| child | 5 mg |\n\n```\ncode\n```\n(a)\n\nSection 3\n### 4.2\n第一条。第二条。",
    ],
)
def test_the_sentences_hold_every_word(text):
    outline = Outline(text)
    assert all(outline.document.find(each.text) for each in outline.sentences)
    assert not outline.document.uncovered(each.text for each in outline.sentences)


def printed(*pages):
    """Each page is a list of pieces: the height, the size and the words."""
    shown = (
        "".join(
            f"BT /F {size} Tf 50 {y} Td <{words.encode('cp1252').hex()}> Tj ET " for y, size, words in page
        ).encode()
        for page in pages
    )
    return pdf(*[[]] * len(pages), spoil=lambda _: zlib.compress(next(shown)))


BODY = ["An item may be returned", "within 30 days of the day", "on which it came, unless", "it is food."]


@pytest.mark.parametrize("foot", ["{}", "- {} -", "Page {} of 9", "Version 4 | Page {}", "{}/9"])
@pytest.mark.parametrize("is_foot_first", [False, True])
def test_running_heads_and_page_numbers_stay_out_of_sentences(read, foot, is_foot_first):
    def document(*cuts):
        pages = []
        for number, (start, end) in enumerate(pairwise([0, *cuts, 4]), 1):
            body = [(720 - 14 * at, 11, words) for at, words in enumerate(BODY[start:end])]
            head, last = (760, 9, "Shop rules"), (40, 9, foot.format(number))
            pages.append([head, last, *body] if is_foot_first else [head, *body, last])
        return Outline(read("rules.pdf", printed(*pages)))

    one, other = document(2), document(1, 3)
    assert " ".join(BODY) in [each.text for each in one.sentences]
    assert one.document.digest == other.document.digest
    assert one.document.text.count("Shop rules") == 1
    assert one.document.text.count("Version 4") == ("Version" in foot)


def test_the_body_is_not_taken_for_a_margin(read):
    pages = [[(750, 11, f"Section {n}"), (736, 11, "No refund."), (400, 11, "See above.")] for n in (1, 2, 3)]
    assert read("a.pdf", printed(*pages)) == "".join(f"Section {n}\nNo refund.\nSee above.\n\f" for n in (1, 2, 3))


def test_raised_digits_labels_and_footnotes_are_not_glued_on(read):
    first = [(600, 12, "(a)"), (600, 12, "The fee is $50"), (604, 7, "1"), (600, 12, " for each 10"), (604, 7, "3")]
    first += [(600, 12, " items that are"), (100, 10, "1 Except on Sundays.")]
    assert list(places(read("a.pdf", printed(first, [(600, 12, "sent back.")])))) == [
        "The fee is $50 [footnote 1] for each 10³ items that are sent back.",
        "Notes and margins",
        "[footnote 1] Except on Sundays.",
    ]


def test_word_has_no_page_numbers_and_no_hidden_text(read):
    def build(document):
        mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
        field = f"{mark('begin')}<w:r><w:instrText> PAGE </w:instrText></w:r>{mark('separate')}{run('2')}{mark('end')}"
        words = f'{run("Page ")}{field}{run(" of ")}<w:fldSimple w:instr="NUMPAGES">{run("3")}</w:fldSimple>'
        document.sections[0].footer._element.append(parse_xml(f"<w:p {W}>{words}{run(', version 4')}</w:p>"))

    assert read("a.docx", word(run("One."), build=build)).endswith("\n\nPage of , version 4\n")
    with pytest.raises(ankyra.InputError, match=r"hidden text.*“not”"):
        read("a.docx", word(run("It is ") + run("not", "<w:vanish/>")))


def test_two_pages_that_open_alike_by_chance_lose_nothing(read):
    pages = [[(750, 11, "is not refunded."), (736, 11, f"{item} that is opened")] for item in ("Food", "Software")]
    assert read("a.pdf", printed(*pages)).count("is not refunded.") == 2


def test_a_running_head_may_name_its_chapter_and_a_heading_keeps_its_number(read):
    def text(size, *heads):
        pages = [[(750, size, head), (600, 11, words)] for head, words in zip(heads, BODY, strict=True)]
        return " ".join(read("a.pdf", printed(*pages)).split())

    assert " ".join(BODY) in text(9, "1", "Chapter 1: Returns 2", "3", "Chapter 2: Fees 4")
    assert "Rules for zone 3 on which" in text(16, *(f"Rules for zone {n}" for n in (1, 2, 3, 4)))
