import pytest

from ankyra.inquiry.source import sentences, split_question
from ankyra.logic.errors import InputError


@pytest.mark.parametrize(
    "marked",
    [
        "[Dr. Lee is in room No. 5.] [It is 3.5 m wide.]",
        "[anne is cold.] [bob is big.]",
        "[Bob likes A.] [A is big.] [Carol likes B.] [Bob is red.]",
        "[B is big.] [Ann likes B.] [Carol is red.]",
        "[J. K. Rowling met John F. Kennedy.] [Cats, e.g. Tom, purr.]",
        "[Al is ill.] [Bob saw Jan.] [The answer is no.] [Sue is 5.] [Tom is big.]",
        "[Facts:]\n- [Anne is nice]\n* [Bob is big]\n1. [Al is red]\n2) [Al is big.]\n•[Sue is red]\n[Is Anne cold ?]",
        "- [All nice people\n  are cold]\n- [Anne is nice]",
        "[All nice\npeople are cold.]\r\n[Anne likes\r\nBob.]\r\n\r\n[A title]\r\n\r\n[Bob is\n40.] [Ann is 30.]",
        "[Anne is nice]\n[Bob is big]\n[Is Anne cold?]",
        "[Anne is nice]\n[All nice people are cold.]",
        "\ufeff[Anne is nice.][Bob is big!]  [Is he?]\n",
        "[Идёт дождь.] [А. С. Пушкин жил в г. Москве.] [земля мокрая?]",
        "[下雨了。][如果下雨，地就湿。][地湿吗？]",
        '[Bob said "Anne is cold. Tom is big" and left.] [Sue 😀 is red.] [Al is big.]',
        " \n ... \n",
    ],
)
def test_sentences_are_exact_spans(marked):
    text = marked.replace("[", "").replace("]", "")
    found = sentences(text)
    assert [sentence.text for sentence in found] == [part.split("]")[0] for part in marked.split("[")[1:]]
    assert all(text[sentence.start : sentence.end] == sentence.text for sentence in found)


@pytest.mark.parametrize(
    ("text", "rest", "question"),
    [
        ("Anne is nice. Is Anne cold ?", "Anne is nice.", "Is Anne cold ?"),
        ("Is Anne cold? Anne is nice.", "Anne is nice.", "Is Anne cold?"),
        ("Anne is nice. Is Anne cold?! Bob is big.", "Anne is nice. Bob is big.", "Is Anne cold?!"),
        ("- Anne is nice\n- Is Anne cold?\n- Bob is big", "- Anne is nice\n\n- Bob is big", "Is Anne cold?"),
        ("下雨了。地湿吗？", "下雨了。", "地湿吗？"),
        ("Is Anne cold?", "", "Is Anne cold?"),
    ],
)
def test_the_question_may_stand_anywhere(text, rest, question):
    assert split_question(text) == (rest, question)


@pytest.mark.parametrize(
    ("text", "message"), [(" \n", "empty"), ("Anne is nice.", "no question"), ("Is Al big? Is Bo red?", "2 questions")]
)
def test_a_text_needs_exactly_one_question(text, message):
    with pytest.raises(InputError, match=message):
        split_question(text)
