import subprocess
import sys

from ankyra.logic.policy.units import _COMMON, _looked_up


def test_the_common_units_are_the_librarys():
    assert {word: _looked_up(word) for word in _COMMON} == _COMMON


def test_a_policy_in_common_units_loads_no_library():
    script = """
import sys, ankyra
policy = ankyra.Policy("input weight in kg. output dose in mg. rule r: dose = round(weight * 15 mg/kg).")
assert policy.solve("weight = 22 pounds.").answer == 150
assert not {"pint", "numpy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
