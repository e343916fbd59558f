"""The cue words are English and Russian. They must not misjudge a text in another language. Model-written lines."""

import pytest

import ankyra

HONEST = """
Alle Mitglieder über 65 zahlen nichts. ¦ mitglied(?x) & alter(?x, ?n) & ?n > 65 => not zahlen(?x)
Alle Menschen sind sterblich. ¦ mensch(?x) => sterblich(?x)
Jeder Mieter zahlt die Kaution. ¦ mieter(?x) => zahlen(?x, kaution)
Wenn es regnet, ist der Boden nass. ¦ regnet => nass(boden)
Wenn es regnet, ist der Boden nass. ¦ raining => wet(ground)
Kein Wal ist ein Fisch. ¦ wal(?x) => not fisch(?x)
Anna ist nicht versichert. ¦ not versichert(anna)
Tous les hommes sont mortels. ¦ homme(?x) => mortel(?x)
Aucun reptile n'est un mammifère. ¦ reptile(?x) => not mammifère(?x)
S'il pleut, le sol est mouillé. ¦ pleut => mouillé(sol)
Chaque locataire paie la caution. ¦ locataire(?x) => paie(?x, caution)
Marie a quatre enfants. ¦ enfants(marie, 4)
Tous les hommes sont mortels. ¦ man(?x) => mortal(?x)
Todos los gatos son animales. ¦ gato(?x) => animal(?x)
Si llueve, el suelo está mojado. ¦ llueve => mojado(suelo)
Ana no tiene seguro. ¦ not tiene(ana, seguro)
Los socios mayores de 65 años no pagan la cuota. ¦ socio(?x) & edad(?x, ?n) & ?n > 65 => not paga(?x, cuota)
Juan va a Madrid o a Sevilla. ¦ va(juan, madrid) | va(juan, sevilla)
Ogni studente ha un libro. ¦ studente(?x) => ha_libro(?x)
Se piove, il terreno è bagnato. ¦ piove => bagnato(terreno)
Todo médico é licenciado. ¦ médico(?x) => licenciado(?x)
O gato está no jardim. ¦ está(gato, jardim)
A Maria mora no Porto. ¦ mora(maria, porto)
Als het regent, is de grond nat. ¦ regent => nat(grond)
Każdy kot jest zwierzęciem. ¦ kot(?x) => zwierzę(?x)
Jan nie jest lekarzem. ¦ not lekarz(jan)
Bütün kediler hayvandır. ¦ kedi(?x) => hayvan(?x)
Усі коти є тваринами. ¦ кіт(?x) => тварина(?x)
Кожен лікар має ліцензію. ¦ лікар(?x) => має(?x, ліцензія)
雨が降れば、地面は濡れる。 ¦ 雨が降る => 濡れる(地面)
すべての猫は動物です。 ¦ 猫(?x) => 動物(?x)
모든 고양이는 동물이다. ¦ 고양이(?x) => 동물(?x)
كل القطط حيوانات. ¦ قطط(?x) => حيوانات(?x)
सभी बिल्लियाँ जानवर हैं। ¦ बिल्ली(?x) => जानवर(?x)
Όλοι οι άνθρωποι είναι θνητοί. ¦ άνθρωπος(?x) => θνητός(?x)
Sokrates ist ein Mensch. ¦ mensch(sokrates)
Das Auto hat vier Räder. ¦ räder(auto, 4)
Il a acheté un lingot en or. ¦ acheté(il, lingot_or)
Die Miete beträgt 1.250,50 Euro. ¦ miete(1250.5)
Kaikki kissat ovat eläimiä. ¦ kissa(?x) => eläin(?x)
"""


@pytest.mark.parametrize("question", ["Q?", "Is it so that the answer is yes?"])
@pytest.mark.parametrize("line", HONEST.strip().splitlines())
def test_an_honest_formula_is_cited_and_marked_unchecked(line, question):
    text, formula = line.split(" ¦ ")
    inquiry = ankyra.Inquiry(f"{text} {text}", question)
    assert inquiry.propose(formula, text).reason is None
    assert [premise.check for premise in inquiry.premises] == ["unchecked"]


@pytest.mark.parametrize(
    ("text", "formula", "quote"),
    [
        ("Die Miete beträgt 500 Euro.", "miete(5000)", "Die Miete beträgt 500 Euro"),
        ("Anna ist groß. Bernd ist nett.", "groß(anna)", "Bernd ist nett"),
        ("Wenn es regnet, ist der Boden nass.", "nass(boden)", "ist der Boden nass"),
        ("Si llueve, el suelo está mojado.", "llueve", "llueve"),
        ("S'il pleut, le sol est mouillé.", "mouillé(sol)", "le sol est mouillé"),
        ("如果下雨，地就湿。", "下雨", "下雨"),
        ("Bob smokes or drinks.", "smokes(bob)", "Bob smokes"),
        ("Zed is a blicket or a dax.", "blicket(zed)", "Zed is a blicket"),
        (
            "Die Klausel lautet folgendermaßen und bleibt weiterhin uneingeschränkt gültig. Bob is big or red.",
            "big(bob)",
            "Bob is big",
        ),
    ],
)
def test_a_misused_quote_is_still_refused(text, formula, quote):
    assert ankyra.Inquiry(text, "Q?").propose(formula, quote).kind == "rejected"
