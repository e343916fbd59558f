import pytest

from ankyra.logic.policy.parser import parse_policy_statement
from ankyra.policy.compiling.outline import Outline
from ankyra.policy.compiling.support import Support


@pytest.mark.parametrize(
    ("sentence", "stated", "unstated"),
    [
        ("The claim is greater than $75k.", ["75000 USD"], ["75 USD", "75000 EUR"]),
        ("The limit is 22 lb (10 kg).", ["22 lb", "10 kg", "22 pounds"], ["22 kg", "10 lb", "10000 g"]),
        ("It is 30 days, or two months for members.", ["30 days", "2 months"], ["30 months", "2 days", "60 days"]),
        ("The fee is 15% of it.", ["15 percent", "0.15", "15 / 100"], ["0.15 percent", "85 percent", "15 USD"]),
        ("It is 200 percent of the $3,000.", ["200 percent", "3000 USD"], ["6000 USD"]),
        ("The dose is 15 mg per kg, twice daily.", ["15 mg/kg", "15 mg/kg/day", "2"], ["15 g/kg", "15 mg/lb"]),
        ("He has attained age 65 at the close of the year.", ["65 years", "date(y, 12, 31)"], ["date(y, 6, 30)", "31"]),
        ("It is more than one-half of the year.", ["y / 2", "0.5", "1 day"], ["183 days", "6 months"]),
        ("It begins after December 31, 2017.", ["2017-12-31", "2017"], ["2018-01-01", "2018"]),
        ("It is due by April 15, rounded to the cent.", ["date(y, 4, 15)", "round(y, 2)"], ["date(y, 5, 15)"]),
        ("The limit is £40 or 50 euros.", ["40 GBP", "50 EUR"], ["40 EUR", "50 GBP"]),
        ("It is over 38.5 °C for 2 hours.", ['38.5 "°C"', "38.5 degC", "2 h"], ["38.5 degF", "2 min"]),
        ("Товар можно вернуть в течение 14 дней.", ["14 days"], ["15 days"]),
    ],
)
def test_a_rule_has_only_the_numbers_dates_and_units_of_its_quotes(sentence, stated, unstated):
    support, cited = Support(sentence), Outline(sentence).sentences
    refused = [t for t in (*stated, *unstated) if support.fault(parse_policy_statement(f"rule r: x = {t}."), cited)]
    assert refused == unstated
