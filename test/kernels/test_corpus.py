"""Runs every launch in test/corpus and test/faults. NumPy judges the results too, apart from the tool's own check."""

import json
import re
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest
from launcher import DTYPES

TESTS = Path(__file__).parents[1]
CASES = [path.parent for suite in ("corpus", "faults") for path in sorted(TESTS.glob(f"{suite}/*/launch.json"))]


def may_refuse(case, target):
    listing = case / "may-refuse"
    return listing.exists() and any(fnmatch(target, pattern) for pattern in listing.read_text().split())


def load_values(path, argument):
    return np.load(path).ravel().view(DTYPES[argument["type"].lstrip("*")])


def assert_matches(actual, expected, argument):
    rtol, atol = argument.get("rtol", 0), argument.get("atol", 0)
    if expected.dtype.kind in "biu" and not rtol and not atol:
        np.testing.assert_array_equal(actual, expected, argument["name"])
    else:
        np.testing.assert_allclose(actual.astype(float), expected.astype(float), rtol, atol, err_msg=argument["name"])


def test_the_cases_are_found():
    assert {case.parent.name for case in CASES} == {"corpus", "faults"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(tool, target, case, tmp_path):
    launch = case / "launch.json"
    command = [tool, "run", launch, f"--target={target}", f"--out={tmp_path}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode == 1 and may_refuse(case, target):
        assert re.search(r"\.py:\d+:\d+: error: ", done.stderr), done.stderr
        return
    assert done.returncode == 0, done.stderr

    # A buffer that has no expected values must come back unchanged.
    for argument in json.loads(launch.read_text())["args"]:
        if reference := argument.get("expect", argument.get("data")):
            actual = load_values(tmp_path / f"{argument['name']}.npy", argument)
            assert_matches(actual, load_values(case / reference, argument), argument)
