"""The route to a real GPU, as far as a stand-in can show. test/hardware has the tests for an NVIDIA GPU."""

import os
import subprocess
import sys
from pathlib import Path

STAND_IN = Path(__file__).parents[2] / "build/test/runtime/libStandInHip.so"


def test_a_launch_on_amd_only_queues_the_kernel_on_the_current_stream():
    variables = {"TILEWRIGHT_TARGET": "gfx942", "TILEWRIGHT_CHECKED": "0", "TILEWRIGHT_HIP_LIBRARY": str(STAND_IN)}
    command = [sys.executable, Path(__file__).parent / "programs/on_stand_in_hip.py"]
    first, second = subprocess.check_output(command, env=os.environ | variables, text=True).splitlines()
    assert first.startswith("1 module loads, 1 launches, 1 on a stream")
    assert second.startswith("0 module loads, 1 launches, 1 on a stream, 0 allocations, 0 copies, 0 waits")
