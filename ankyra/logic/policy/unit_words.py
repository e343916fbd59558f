"""Which words are sure to mean one unit.

The library reads almost any short word as something: `kilos` as kiloseconds, `mt` as a thousandth of a tonne, `u` as
the mass of an atom. So it is asked only about the words here, and any other is a unit that converts to no other.
"""

import re

_PREFIX = "(?:tera|giga|mega|kilo|hecto|deci|centi|milli|micro|nano|pico)?"
_SYMBOLS = re.compile(
    "(?:[kmµμunp]|mc)?g|lb|oz|t|[kcmµμu]?m|in|ft|yd|mi|ha|(?:[hdcmµμu]|mc)?[lL]|cc|[mµμun]?s|sec|min|h|hr|d|yr"
    "|[mµμunp]?mol|[mµμun]M|[kMGT]?(?:W|Wh|J|Hz|Pa|bps)|hPa|[km]?V|mA|m?Ah|kN|kcal|mph|kph|psi|m?bar|mmHg"
    "|deg[CF]|°[CF]|[mµμu]?(?:Sv|Gy)|[kMG]?Bq"
)
_NAMES = re.compile(
    f"{_PREFIX}(?:gram|met(?:er|re)|lit(?:er|re)|second|mole|watt|joule|hertz|pascal|volt|ampere|newton)|kilocalorie"
    "|pound|ounce|grain|carat|stone|tonne|inch|foot|feet|yard|mile|acre|hectare|knot|minute|hour|fortnight"
    "|celsius|fahrenheit|kelvin|item|piece|pair|dozen|gross|cent|nickel|dime|ro?uble|kopec?k"
    # The library's own long names, such as imperial_gallon, say which is meant.
    r"|\w+_\w+"
)
_SAME_AS = {
    spelling: word
    for word, spellings in {
        "kg": "kilo Kg KG",
        "g": "gm",
        "lb": "LB Lb",
        "week": "wk",
        "month": "mo mth",
        "year": "y",
        "percent": "pct",
        "USD": "dollar usd",
        "EUR": "euro eur",
        "GBP": "gbp",
        "person": "people",
        "gallon": "gal",
        "quart": "qt",
        "floz": "fluid_ounce",
        "tsp": "teaspoon",
        "tbsp": "tablespoon",
        "calorie": "cal",
    }.items()
    for spelling in spellings.split()
}
ADVICE = {
    **{name: f"US_liquid_{name} or imperial_{name}" for name in ("gallon", "quart")},
    **dict.fromkeys(("pint", "pt"), "US_pint or imperial_pint"),
    **dict.fromkeys(("tsp", "tbsp", "cup"), "the amount in ml"),
    "floz": "US_fluid_ounce or imperial_fluid_ounce",
    "ton": "tonne, short_ton or long_ton",
    "gr": "g or grain",
    "calorie": "kcal or J",
}
_PLURAL = re.compile(r"(?<=\w\w)(?:(?:(?<=x)|(?<=[cs]h)(?<!tranch)|(?<=ss))es|(?<![su])s)\Z")


def is_sure(word: str) -> bool:
    return bool(_SYMBOLS.fullmatch(word) or _NAMES.fullmatch(word))


def singular(word: str) -> str:
    return _PLURAL.sub("", re.sub(r"(?<=\w{3})(?<!calor)ies\Z", "y", word))


def plain_form(word: str) -> str:
    """`Days` is `day` and `kgs` is `kg`. In a short word capitals matter, since `Mg` is not `mg`."""
    if is_sure(word):
        return _SAME_AS.get(word, word)
    word = word.lower() if len(word) > 3 and word.istitle() else word
    if not is_sure(word) and word not in _SAME_AS:
        word = singular(word)
    return _SAME_AS.get(word, word)
