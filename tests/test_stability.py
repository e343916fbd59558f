"""A result has the same bytes under any hash seed, from any thread, and on every supported Python.

CI holds each Python against one file of digests. After a change that is meant to alter proofs or their wording:

    python -m tests.test_stability > tests/stored/digests.json
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest

from ankyra.stored import check_stored
from tests.support.samples import NAMES, result_of

TESTS = Path(__file__).parent
THREADS = 3


def digest(result):
    return sha256(result.to_json().encode()).hexdigest()[:16]


def digests_from_threads():
    """Each sample's digests, from threads that meet every cache and lazy import at about the same time."""
    names = [name for name in NAMES for _ in range(THREADS)]
    sys.setswitchinterval(1e-4)
    with ThreadPoolExecutor(THREADS) as pool:
        found = list(zip(names, pool.map(lambda name: digest(result_of(name)), names), strict=True))
    return {name: " or ".join(sorted({each for other, each in found if other == name})) for name in NAMES}


@pytest.fixture(scope="module")
def recorded():
    return json.loads((TESTS / "stored/digests.json").read_text("utf-8"))


@pytest.mark.parametrize("name", NAMES)
def test_the_bytes_are_those_on_record_and_a_check_gives_them_back(name, recorded):
    result = result_of(name)
    assert digest(result) == digest(check_stored(result.to_json())) == recorded[name], __doc__


def test_the_bytes_are_the_same_from_several_threads_under_another_hash_seed():
    command, settings = [sys.executable, "-m", "tests.test_stability"], os.environ | {"PYTHONHASHSEED": "4294967295"}
    printed = subprocess.run(command, env=settings, cwd=TESTS.parent, stdout=subprocess.PIPE, check=True).stdout
    assert json.loads(printed) == {name: digest(result_of(name)) for name in NAMES}


if __name__ == "__main__":
    print(json.dumps(digests_from_threads(), indent=2))
