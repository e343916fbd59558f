import pytest

from ankyra.engine.data import bulk, columns, records


@pytest.fixture(params=["in Python", "in bulk"])
def each_loader(request, monkeypatch):
    """Forces one way of loading, with stretches and blocks so short that small inputs cross their ends."""
    items = 0 if request.param == "in bulk" else 10**12
    monkeypatch.setattr(columns, "ITEMS_BEFORE_LOADING", items)
    monkeypatch.setattr(columns, "ITEMS_BEFORE_SWITCHING", items)
    monkeypatch.setattr(bulk, "STRETCH", 3)
    monkeypatch.setattr(records, "BLOCK", 20)
