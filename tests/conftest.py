import os

import pytest
from hypothesis import HealthCheck, settings

from ankyra.engine.datalog import memory, store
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
    """Forces one of the engine's paths, with tables so small that every join meets growth and bitmaps."""
    steps = {"uncompiled": 10**12, "compiled": 0, "switching": 60}[request.param]
    monkeypatch.setattr(memory, "STEPS_BEFORE_LOADING", steps)
    monkeypatch.setattr(memory, "STEPS_BEFORE_SWITCHING", steps)
    if request.param != "switching":
        monkeypatch.setattr(store, "FIRST_CAPACITY", 2)
        monkeypatch.setattr(store, "BITMAP_CAPACITY", 4)
