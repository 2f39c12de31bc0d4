"""--remote, against a real sshd. QEMU stands in for the board's processor, as the runner's prefix."""

import json
import os
import platform
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import LaunchError
from loopback_board import LoopbackBoard, write_script

pytestmark = pytest.mark.targets("riscv64-rvv")

QEMU = "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=512"
REMOTE = ("--remote=board", f"--remote-prefix={QEMU}")


@triton.jit
def accumulate(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(y + at, mask=at < n) + 2 * tl.load(x + at, mask=at < n), mask=at < n)


@triton.jit
def poke(x, index):
    tl.device_print("index", index)
    tl.device_assert(index >= 0, "the index is negative")
    tl.store(x + index, 1)


@triton.jit
def spin(x):
    while tl.load(x, volatile=True) == 0:
        pass


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def board(monkeypatch):
    """Every test also checks that nothing stays behind."""
    # The account may not enter pytest's own folders.
    with tempfile.TemporaryDirectory() as folder:
        board = LoopbackBoard(Path(folder).resolve())
        monkeypatch.setenv("PATH", board.path)
        try:
            yield board
            wait_until(lambda: not board.list_processes())
            assert board.list_files() == []
        finally:
            board.close()


@pytest.fixture
def launch(tmp_path):
    """The path of a launch file for `accumulate`, which works in place."""
    arguments = [
        {"name": "x", "type": "*fp32", "shape": [1000], "fill": 3},
        {"name": "y", "type": "*fp32", "shape": [1000], "fill": 1},
        {"name": "n", "type": "i32", "value": 1000},
    ]
    described = {"source": __file__, "kernel": "accumulate", "grid": ["cdiv(n, BLOCK)"], "constants": {"BLOCK": 64}}
    (tmp_path / "launch.json").write_text(json.dumps(described | {"args": arguments}))
    return tmp_path / "launch.json"


@pytest.fixture
def call(tool, target, launch):
    def call_tool(command, *flags, status=0):
        words = [Path(tool).resolve(), command, launch, f"--target={target}", *flags]
        done = subprocess.run(words, cwd=launch.parent, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return call_tool


def check_accumulate(run, *flags, length=1000):
    x, y = np.random.default_rng(0).integers(-99, 99, (2, length)).astype(np.float32)
    expected = y + 2 * x
    printed = run(accumulate, [-(-length // 256)], x.copy(), y := y.copy(), length, BLOCK=256, flags=flags)
    np.testing.assert_array_equal(y, expected)
    return printed


def test_buffers_larger_than_the_connections_window(run, board):
    printed = check_accumulate(run, *REMOTE, "--threads=3", "--statistics", length=700_001)
    assert f"ran on board ({platform.machine()}, VLEN 512, 3 pinned threads) under {QEMU};" in printed
    assert float(re.search(r"timed microseconds on the board: (\S+)", printed)[1]) > 0


def test_a_uri_with_a_port(run, board):
    check_accumulate(run, *REMOTE[1:], f"--remote=ssh://tester@127.0.0.1:{board.port}")


def test_a_bundle(tool, call, launch, board):
    call("compile", "--bundle=k.bundle")
    subprocess.run([tool, "run", launch.parent / "k.bundle", *REMOTE, f"--out={launch.parent}/out"], check=True)
    np.testing.assert_array_equal(np.load(launch.parent / "out/y.npy"), np.full(1000, 7))


def test_compare_times_each_launch_on_its_first_inputs(call, board):
    report = json.loads(call("compare", *REMOTE, "--format=json", "--variant=BLOCK=64", "--variant=BLOCK=512"))
    for column in report["columns"]:
        assert column["verdict"] == "right"
        figures = {figure["name"]: figure for figure in column["figures"]}
        assert figures["whole launch, microseconds on the board"]["provenance"] == "timed"
        assert figures["whole launch, microseconds on the board"]["value"] > 0
        assert "modelled" not in [figure["provenance"] for figure in figures.values()]
    assert (len(report["columns"]), len(board.connections)) == (2, 1)


def test_tuning_takes_one_connection_and_outcomes_of_its_own(call, launch, board):
    flags = ["--vary=BLOCK=64,128,512", "--cache-dir=cache"]
    assert "Ranked by modelled" in call("tune", *flags)
    printed = call("tune", *flags, *REMOTE)
    assert "Ranked by timed microseconds on the board" in printed
    assert "3 configs, 3 measured" in printed
    assert len(board.connections) == 1
    assert "remote" not in json.loads((launch.parent / "launch.tuned.json").read_text()).get("options", {})


def test_prints_assertions_and_faults(run, board):
    x = np.zeros(4, np.int32)
    assert "index: 2" in run(poke, [1], x, 2, debug=True, flags=REMOTE)
    assert list(x) == [0, 0, 1, 0]
    for index, message in ((-1, r"test_remote.py:\d+.*the index is negative"), (5000, "touched element 5000 of 'x'")):
        with pytest.raises(LaunchError, match=message):
            run(poke, [1], x, index, debug=True, flags=REMOTE)
    with pytest.raises(LaunchError, match="wrote element -1 of 'x'"):
        run(poke, [1], x, -1, flags=REMOTE)


def list_pinned_cores(board):
    cores = set()
    for status in (status for process in board.list_processes() for status in process.glob("task/*/status")):
        try:
            cores |= set(map(int, re.findall(r"^Cpus_allowed_list:\s+(\d+)$", status.read_text(), re.M)))
        except OSError:
            continue
    return cores


@pytest.mark.parametrize("ending", ["connection", "tool"])
def test_threads_are_pinned_and_end_with_the(ending, tool, target, tmp_path, board):
    arguments = [{"name": "x", "type": "*i32", "shape": [1], "fill": 0}]
    launch = tmp_path / "spin.json"
    launch.write_text(json.dumps({"source": __file__, "kernel": "spin", "grid": [1], "args": arguments}))
    command = [tool, "run", launch, f"--target={target}", *REMOTE, "--threads=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: list_pinned_cores(board) == set(sorted(os.sched_getaffinity(0))[:2]))
            assert board.list_files() == []
            if ending == "connection":
                board.cut_connections()
                assert process.wait(timeout=60) == 1
                assert "lost the connection to board" in process.stderr.read()
        finally:
            process.kill()


def test_chatty_login_scripts(run, board):
    board.set_login_script(r"echo Welcome; echo oops >&2; head -c 100000 /dev/zero; printf '\033[1mno newline'")
    check_accumulate(run, *REMOTE)


def test_output_amid_the_results_is_noticed(call, board):
    # The greeting, the reply and the log are far shorter than the buffers.
    write_script(board.folder / "interrupt", '"$@" | { dd bs=1 count=4000 2>/dev/null; echo hello; cat; }')
    message = call("run", REMOTE[0], f"--remote-prefix={board.folder}/interrupt {QEMU}", status=1)
    assert "another program on board printed into the results" in message


def test_a_login_that_gives_no_shell(call, board):
    board.set_login_script("echo This account is closed.; exit 1")
    assert re.search(r"login on board ended before it started sh.*\n  This account", call("run", *REMOTE, status=1))


def test_a_folder_that_cannot_run_programs(run, call, board):
    # Mounting takes privileges, but a file that stays without the permission looks the same.
    (board.folder / "noexec").mkdir()
    board.set_login_script(f"PATH={board.folder}/noexec:$PATH")
    write_script(board.folder / "noexec/chmod", 'case $2 in "$TMPDIR"/*) ;; *) /bin/chmod "$@" ;; esac')
    check_accumulate(run, *REMOTE)

    write_script(board.folder / "noexec/chmod", "true")
    message = call("run", *REMOTE, status=1)
    assert "board has no folder from which the runner can run" in message
    assert f"{board.temporary}: programs cannot run from here (is it mounted noexec?)" in message


def test_a_board_without_vectors(call, board):
    board.set_login_script("ulimit -c hard")
    message = call("run", REMOTE[0], "--remote-prefix=qemu-riscv64 -cpu rv64,v=false", status=1)
    assert "board has no vector unit" in message


def test_a_machine_that_is_not_risc_v(call, board):
    # Where Linux hands RISC-V programs to QEMU by itself, this makes them fail all the same.
    board.set_login_script("export QEMU_CPU=none")
    assert f"board is not a 64-bit RISC-V machine, but {platform.machine()}" in call("run", REMOTE[0], status=1)


def test_tuning_stops_at_the_first_failure_of_the_board(call, launch, board):
    message = call("tune", "--vary=BLOCK=16,32,64,128", REMOTE[0], "--remote-prefix=absent", status=1)
    assert re.search(r"the runner failed on board, with status 127\n.*absent.*not found", message)
    assert len(board.connections) == 1
    assert not (launch.parent / "launch.tuned.json").exists()


def test_failures_of_ssh(call, board, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        message = call("run", f"--remote=ssh://127.0.0.1:{closed.getsockname()[1]}", status=1)
    assert re.search(r"ssh cannot connect to ssh://127.*\n.*Connection refused", message)
    assert re.search(
        r"cannot connect to other@board\n.*Permission denied", call("run", "--remote=other@board", status=1)
    )
    monkeypatch.setenv("PATH", str(board.temporary))
    assert "needs ssh, which is not on PATH" in call("run", *REMOTE, status=1)


def test_the_destination_stays_text(call, tmp_path, monkeypatch):
    write_script(tmp_path / "ssh", "echo started >&2")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "started" in call("run", "--remote=ssh://me@[::1]:22", status=1)
    for destination in ("-V", "me@-V", "ssh://-V", "board -V", "board;true", "$(true)", "ssh://%60true%60@board"):
        assert f"'{destination}' is not a destination for ssh" in call("run", f"--remote={destination}", status=1)


def test_the_prefix_stays_text(run, board):
    write_script(board.folder / "record", f'printf %s "$1" >{board.folder}/word; shift; exec "$@"')
    word = "it's $HOME; `true` *"
    check_accumulate(run, REMOTE[0], f'--remote-prefix={board.folder}/record "{word}" {QEMU}')
    assert (board.folder / "word").read_text() == word


def test_a_launch_file_cannot_name_a_board(call, launch, board):
    described = json.loads(launch.read_text())
    launch.write_text(json.dumps(described | {"options": {"remote": "board"}}))
    assert "unknown option 'remote'" in call("run", status=1)
    assert board.connections == []
