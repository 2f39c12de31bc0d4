"""`python -m tilewright`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


def run_python(*words, **variables):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TILEWRIGHT")}
    command = [sys.executable, *words]
    return subprocess.run(command, env=clean | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def run_script(tmp_path, text, *flags, arguments=(), **variables):
    (tmp_path / "script.py").write_text(text)
    return run_python("-m", "tilewright", *flags, tmp_path / "script.py", *arguments, **variables)


@pytest.mark.parametrize(
    ("target", "compiler"),
    [("gfx942", "tilewright"), ("gfx1201", "triton"), ("riscv64-rvv", "tilewright"), ("host", "tilewright")],
)
def test_suites_for_a_gpu_pass(target, compiler):
    suites = [PROGRAMS / "written_for_gpu.py", *[PROGRAMS / "written_for_amd.py"] * target.startswith("gfx")]
    test = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest", *suites]
    done = run_python("-m", "tilewright", "--target", target, f"--compiler={compiler}", *test, EXPECTED_CHIP=target)
    assert done.returncode == 0, done.stdout


def test_nothing_is_patched_without_the_command():
    program = "import importlib.util, torch, triton; print(torch.version.hip, importlib.util.find_spec('amdsmi'))"
    assert run_python("-c", program, TILEWRIGHT_TARGET="gfx942").stdout == "None None\n"


def test_a_script_gets_its_arguments_and_gives_its_status(tmp_path):
    program = "import sys; print(__name__, sys.argv[1:]); sys.exit(3)"
    done = run_script(tmp_path, program, "--target=host", arguments=["--target=x", "--", "-m"])
    assert (done.returncode, done.stdout) == (3, "__main__ ['--target=x', '--', '-m']\n")


def test_code_stays_in_main_until_the_end():
    program = "import atexit, pickle\nclass Own: pass\natexit.register(lambda: print(len(pickle.dumps(Own())) > 0))"
    assert run_python("-m", "tilewright", "--target=host", "-c", program).stdout == "True\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target=gfx1"], "invalid choice"),
        (["--target=host", "--compiler=triton"], "needs an AMD target"),
        (["--target=sm_90"], "has no emulator"),
    ],
)
def test_bad_usage_names_its_cause(tmp_path, flags, message):
    done = run_script(tmp_path, "", *flags, CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 2 and message in done.stdout


GLUON = """
import torch
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

@gluon.jit
def fill(x):
    gl.store(x, 5.0)

fill[(1,)](x := torch.zeros(1, device="cuda"))
print(x.item())
"""


def test_gluon_needs_tritons_compiler(tmp_path):
    assert "Gluon kernels are not supported" in run_script(tmp_path, GLUON, "--target=gfx942").stdout
    assert run_script(tmp_path, GLUON, "--target=gfx942", "--compiler=triton").stdout.endswith("5.0\n")
