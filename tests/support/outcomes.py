import json

import ankyra


def outcome(result):
    """The answer or the reason, once the proof has been through JSON and has established just that."""
    if result.proof:
        verdict = ankyra.check(json.loads(result.to_json())["proof"])
        assert (verdict.answer, verdict.reason) == (result.answer, result.reason)
    return result.reason or result.answer


def solved(theory, query, **options):
    return outcome(ankyra.solve(theory, query, **options))
