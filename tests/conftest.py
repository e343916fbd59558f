import os

import pytest
from hypothesis import HealthCheck, settings

from ankyra.engine.datalog import database
from tests.llm.scripted import server  # noqa: F401

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=200, derandomize=True, **_COMMON)
settings.register_profile("thorough", max_examples=3000, derandomize=False, **_COMMON)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def no_default_model(monkeypatch):
    monkeypatch.delenv("ANKYRA_MODEL", raising=False)


@pytest.fixture(params=["uncompiled", "compiled", "switching"])
def each_path(request, monkeypatch):
    """Forces one of the engine's evaluators, and has every question of a fresh theory derive only what it needs.

    "compiled" repairs every change in place, in hashed tables, and keeps every total. "switching" outgrows plain
    Python midway, gives up some repairs, and compacts its tables often.
    """
    steps = {"uncompiled": 10**12, "compiled": -1, "switching": 600}[request.param]
    monkeypatch.setattr(database, "STEPS_BEFORE_LOADING", steps)
    monkeypatch.setattr(database, "STEPS_BEFORE_SWITCHING", steps)
    monkeypatch.setattr(database, "STEPS_PER_RULE", 0)
    monkeypatch.setattr(database, "STEPS_BEFORE_FOCUSING", -1)
    compiled = "ankyra.engine.datalog.compiled"
    if request.param == "compiled":
        monkeypatch.setattr(f"{compiled}.runner.WORK_WORTH_KEEPING", 0)
        monkeypatch.setattr(f"{compiled}.planner.ROWS_WORTH_A_LOOK", 0)
        monkeypatch.setattr(f"{compiled}.bands.LEAST_ROWS", 0)
        monkeypatch.setattr(f"{compiled}.bands.LEAST_ROWS_PER_KEY", 0)
        monkeypatch.setattr(f"{compiled}.bands.SORTING", 1)
        monkeypatch.setattr(f"{compiled}.store.BITS_PER_ROW", 0)
        monkeypatch.setattr(f"{compiled}.store.SMALL_BOX", 0)
    elif request.param == "switching":
        monkeypatch.setattr(f"{compiled}.history.LEAST_TO_COMPACT", 1)
        monkeypatch.setattr(f"{compiled}.evaluator.REPAIR_ALLOWANCE", 200)
        monkeypatch.setattr(f"{compiled}.runner.FUEL", 100)
