"""Changes to an input that mostly leave it well formed. Changes to single bytes seldom get past a parser."""

import copy
import json
import re
from collections import defaultdict

_TOKEN = re.compile(r"\d{4}-\d\d-\d\d|[#$?]?\w+|[<=>!:?~-]+|\.\.|\*\*|\s+|.", re.DOTALL)
_AWKWARD = r"""0 -1 0.5 1/3 2147483648 9223372036854775808 1..0 0001-01-01 9999-12-31 2024-02-29 "" "\n" "É" _ ?_ ?some1
    thing1 thing int real true false not unless mod ^ ** \ / % xor <=> in if then else for could must given without
    least count min max abs floor round distinct determined solutions exists forall closed complete define rule {} ()
    #count #sum #min #max #inf #sup #const #show #false $true $distinct <~> ~| ~& <= != ; : 'A' ٣ ² ǅ""".split()  # noqa: SIM905
_NOT_TEXT = [None, True, -1, 2**64, 1.5, "", [], {}, [[]]]


def _kind(token):
    return "?" if token[0] == "?" else "0" if token[0].isdigit() else "a" if token[0].isalpha() else "="


def _places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from _places(value)


class Mutator:
    def __init__(self, seeds):
        self._is_json = seeds[0].startswith("{")
        self._by_key = defaultdict(list)
        for container, key in (place for seed in seeds if self._is_json for place in _places(json.loads(seed))):
            self._by_key[key].append(container[key])
        strings = [value for values in self._by_key.values() for value in values if isinstance(value, str) and value]
        self._runs = [_TOKEN.findall(text) for text in strings or seeds]

    def __call__(self, text, random):
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            text = self._in_json(text, random) if self._is_json else self._in_text(text, text, random)
        return text

    def _in_text(self, text, context, random):
        tokens, donor = _TOKEN.findall(text) or [""], random.choice(self._runs)
        at, start = random.randrange(len(tokens)), random.randrange(len(donor))
        length = random.choice((0, 1, 1, 1, 2, 4, 6, 12))
        match random.randrange(8):
            case 0:
                del tokens[at : at + length]
            case 1:
                tokens[at : at + length] = donor[start : start + random.randint(1, 12)]
            case 2:
                tokens[at : at + bool(length)] = [f" {random.choice(_AWKWARD)} "]
            case 3:
                return f"{random.choice(''.join(donor).split('. ')).rstrip('.')}. {text}"
            case 4:
                tokens[at] = f"({tokens[at]} {random.choice(_AWKWARD)} {random.choice([*_AWKWARD, *tokens])})"
            case _:
                alike = [each for each in _TOKEN.findall(context) + donor if each.strip()]
                alike = [each for each in alike if tokens[at].strip() and _kind(each) == _kind(tokens[at])]
                tokens[at] = random.choice(alike or [tokens[at]])
        return "".join(tokens)

    def _in_json(self, text, random):
        try:
            places = list(_places(data := json.loads(text)))
            container, key = random.choice(places)
        except (ValueError, TypeError, IndexError):
            return text
        # A forgery is likeliest to pass if the steps stay as they are, and what they are said to show changes.
        wanted = random.choice(("question", "outcome", "statement", "rows", None, None, None))
        container, key = random.choice([place for place in places if place[1] == wanted] or [(container, key)])
        if key == "rows" and isinstance(rows := container[key], list) and rows:
            container, key = random.choice(list(_places(rows)))
        if key in ("question", "statement") and random.random() < 0.2:
            container[key] = f"not ({container[key]})"
            return json.dumps(data)
        value, choice = container[key], random.randrange(10)
        if choice == 0:
            del container[key]
        elif choice == 1 and isinstance(container, list):
            container.insert(random.randrange(len(container)), copy.deepcopy(value))
        elif choice == 1:
            other = random.choice([each for each in self._by_key if isinstance(each, str)])
            container[other] = random.choice(self._by_key[other])
        elif choice == 2:
            container[key] = random.choice(_NOT_TEXT if random.random() < 0.2 else self._by_key.get(key, [value]))
        elif choice == 3 and isinstance(value, str) and (word := random.choice(_TOKEN.findall(value) or [""])).strip():
            # Throughout, so that the steps still match their premises.
            new = random.choice([*_TOKEN.findall(value), *random.choice(self._runs), random.choice(_AWKWARD)])
            for holder, name in _places(data):
                if isinstance(holder[name], str):
                    holder[name] = "".join(new if each == word else each for each in _TOKEN.findall(holder[name]))
        elif key in ("outcome", "inference", "method", "origin", "meaning"):
            container[key] = random.choice(self._by_key[key])
        elif isinstance(value, str):
            container[key] = self._in_text(value, value, random)
        elif isinstance(value, int):
            container[key] = random.randint(-1, abs(value) + 3)
        return json.dumps(data)
