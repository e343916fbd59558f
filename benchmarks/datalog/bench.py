"""Writes the jobs, starts a worker for each measurement, and checks that the systems' facts agree."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.datalog.job import Job
from benchmarks.datalog.systems import TITLES
from benchmarks.datalog.workloads import WORKLOADS

Figures = dict[str, Any]
_WARM_UP_SCALE = 0.03
_PROJECT = Path(__file__).parents[2]


@dataclass
class Bench:
    folder: Path
    workloads: list[str]
    peers: list[str]
    form: str
    seed: int
    scale: float
    rounds: int
    cap: float
    _jobs: dict[tuple[str, float], Job] = field(default_factory=dict)
    _one_core: dict[tuple[str, str], Figures] = field(default_factory=dict)

    def job(self, workload: str, times: float = 1) -> Job:
        if (workload, times) not in self._jobs:
            folder, for_clingo = self.folder / f"{workload}-{times}", "clingo" in self.peers and times <= 1
            self._jobs[workload, times] = WORKLOADS[workload].write(folder, self.seed, self.scale * times, for_clingo)
        return self._jobs[workload, times]

    def peers_on(self, workload: str) -> list[str]:
        return list(filter(WORKLOADS[workload].suits, self.peers))

    def one_core(self, workload: str, system: str) -> Figures:
        if (workload, system) not in self._one_core:
            figures = self._one_core[workload, system] = self.work(workload, system, verify=bool(self.peers))
            for size, theirs in figures.get("digests", {}).items():
                ours = self.one_core(workload, "ankyra")["digests"][size]
                if wrong := [f"{r} ({ours[r][0]:,} and {theirs[r][0]:,} facts)" for r in ours if ours[r] != theirs[r]]:
                    raise SystemExit(f"{workload}: Ankyra and {TITLES[system]} disagree on {', '.join(wrong[:5])}")
        return self._one_core[workload, system]

    def rivals(self, workload: str) -> list[str]:
        """The peers that a second core or a quick start could make the fastest: those within 2x of it on one core."""
        seconds = {peer: self.one_core(workload, peer)["seconds"] for peer in self.peers_on(workload)}
        return [peer for peer, taken in seconds.items() if taken < 2 * min(seconds.values())]

    def work(self, workload: str, system: str, times: float = 1, **changed: Any) -> Figures:
        """A peer that passes the cap takes infinite `seconds`."""
        request = {
            "task": "measure",
            "name": system,
            "folder": self.job(workload, times).folder,
            "small": self.job(workload, min(1, _WARM_UP_SCALE / self.scale)).folder,
            "form": self.form,
            "cores": 1,
            "seed": self.seed,
            "rounds": self.rounds,
            "cap": 0 if system == "ankyra" else self.cap,
            "verify": False,
            "short_run": 1.0,
        } | changed
        threads = dict.fromkeys(("OMP_NUM_THREADS", "RAYON_NUM_THREADS"), str(request["cores"]))
        command = [sys.executable, "-m", "benchmarks.datalog.worker", json.dumps(request)]
        started = perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, cwd=_PROJECT, env=os.environ | threads)
        elapsed = perf_counter() - started
        if done.returncode == -signal.SIGPROF:
            return {"seconds": inf}
        if done.returncode:
            raise SystemExit(f"{workload}: {TITLES[system]} failed with status {done.returncode}\n{done.stderr}")
        return {"seconds": elapsed} | json.loads(done.stdout)
