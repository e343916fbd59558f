"""The benchmark notices when a peer's facts are not ours."""

from dataclasses import replace

import pytest

from benchmarks.datalog.bench import Bench
from benchmarks.datalog.workloads import WORKLOADS

pytest.importorskip("duckdb")


def test_a_peer_with_as_many_facts_but_other_ones_stops_the_run(tmp_path, monkeypatch):
    shifted = replace(WORKLOADS["long-path"], written_for={"duckdb": "CREATE TABLE reach AS FROM range(1, 3001)"})
    monkeypatch.setitem(WORKLOADS, "shifted", shifted)
    bench = Bench(tmp_path, [], ["duckdb"], "files", seed=1, scale=0.03, rounds=1, cap=60)
    with pytest.raises(SystemExit, match=r"disagree on reach \(3,000 and 3,000 facts\)"):
        bench.one_core("shifted", "duckdb")
