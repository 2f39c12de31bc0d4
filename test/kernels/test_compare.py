"""`tilewright compare`: its figures, its verdicts, its baselines and its page."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/fused-matmul-softmax/launch.json"
GATHER = """\
import triton
import triton.language as tl

# </script><img src=x onerror="document.title='injected'"> @PART@
@triton.jit
def gather(x_ptr, out_ptr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + at, tl.load(x_ptr + at * at % 64) * 2)
"""


@pytest.fixture
def compare(tool):
    def call(launch, *flags, status=0):
        done = subprocess.run([tool, "compare", launch, *flags], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return call


def write_gather(folder, programs=2, block=64, source=GATHER):
    (folder / "gather.py").write_text(source)
    launch = {
        "source": "gather.py",
        "kernel": "gather",
        "grid": [programs],
        "constants": {"BLOCK": block},
        "args": [
            {"name": "x_ptr", "type": "*fp32", "shape": [64], "fill": "normal"},
            {"name": "out_ptr", "type": "*fp32", "shape": [programs * block], "fill": 0},
        ],
    }
    (folder / "launch.json").write_text(json.dumps(launch))
    return folder / "launch.json"


def get_figures(column):
    return {figure["name"]: figure for figure in column["figures"]}


def test_each_backend_supplies_its_figures(compare):
    targets = [f"--target={name}" for name in ("gfx942", "riscv64-rvv", "host")]
    report = json.loads(compare(EXAMPLE, *targets, "--format=json").stdout)
    assert report["format_version"] == 1
    assert [column["verdict"] for column in report["columns"]] == ["right"] * 3
    amd, riscv, host = report["columns"]

    assert get_figures(amd)["whole launch, cycles"]["provenance"] == "modelled"
    assert get_figures(riscv)["whole launch, cycles"]["provenance"] == "modelled"
    assert get_figures(host)["whole launch, microseconds"]["provenance"] == "timed"
    assert get_figures(riscv)["float arithmetic in vector instructions, %"]["value"] > 99
    assert amd["instruction_mix"]["matrix"] > 0
    for column in (amd, riscv):
        assert sum(column["instruction_mix"].values()) == get_figures(column)["instructions executed"]["value"]


def test_the_riscv_model_follows_the_cpu(compare):
    def measure(*flags):
        (column,) = json.loads(compare(EXAMPLE, "--target=riscv64-rvv", "--format=json", *flags).stdout)["columns"]
        return column["device"], get_figures(column)["whole launch, cycles"]["value"]

    x60, x100, a100 = (measure(f"--cpu=spacemit-{core}") for core in ("x60", "x100", "a100"))
    assert [device for device, _ in (x60, x100, a100)] == [f"QEMU with VLEN {vlen}" for vlen in (256, 256, 1024)]
    assert x100[1] < x60[1]
    assert measure("--cpu=spacemit-a100", "--vlen=256")[1] > a100[1]


def test_findings_name_the_source_line(compare, tmp_path):
    text = compare(write_gather(tmp_path), "--target=riscv64-rvv").stdout
    assert re.search(r"gather\.py:8: .*gather.*\(riscv64-rvv\)", text.split("Findings")[1])


def test_large_launch_is_sampled_and_says_so(compare, tmp_path):
    source = GATHER.replace("at * at % 64", "at % 64")
    launch = write_gather(tmp_path, programs=4096, block=1024, source=source)
    text = compare(launch, "--target=gfx942", "--sample-only").stdout
    assert "sampled: the counts cover the first 16 of 4,096 programs" in text
    assert re.search(r"against the interpreter +not checked", text)


def test_sample_keeps_the_size_of_the_grid(compare, tmp_path):
    source = GATHER.replace("    at =", "    tl.assume(tl.num_programs(0) == 2048)\n    at =").replace(
        "at * at % 64) * 2", "at % 64) * tl.num_programs(0)"
    )
    launch = write_gather(tmp_path, programs=2048, block=1024, source=source)
    text = compare(launch, "--target=riscv64-rvv", "--target=host").stdout
    assert "sampled" in text
    assert re.search(r"against the interpreter +right +right", text)


def test_foreign_binary_is_judged_like_ours(tool, compare, tmp_path):
    binary = tmp_path / "triples.hsaco"
    launch = write_gather(tmp_path, source=GATHER.replace("* 2", "* 3"))
    subprocess.run([tool, "compile", launch, "--target=gfx942", "-o", binary], check=True)
    write_gather(tmp_path)
    done = compare(launch, "--target=gfx942", f"--binary={binary}", "--format=json", status=1)
    verdicts = {column["title"]: column["verdict"] for column in json.loads(done.stdout)["columns"]}
    assert verdicts == {"gfx942": "right", "triples.hsaco": "wrong"}
    assert "of 'out_ptr' is" in done.stderr


def test_failed_variant_does_not_hide_the_others(compare, tmp_path):
    variants = "--variant=BLOCK=32,num_warps=1", "--variant=BLOCK=48"
    text = compare(write_gather(tmp_path), "--target=gfx942", *variants, status=1).stdout
    assert "gfx942 BLOCK=32 num_warps=1 ran on" in text
    assert re.search(r"gfx942 BLOCK=48 failed: .*gather\.py:7.*power", text)


def test_only_the_errors_are_printed_when_every_column_fails(compare, tmp_path):
    launch, targets = write_gather(tmp_path, block=48), ("--target=gfx942", "--target=host")
    done = compare(launch, *targets, status=1)
    assert done.stdout == ""
    assert re.findall(r"error: (\w+): .*gather\.py:7.*power", done.stderr) == ["gfx942", "host"]

    compare(launch, *targets, "-o", tmp_path / "report.txt", status=1)
    report = (tmp_path / "report.txt").read_text()
    assert "host failed: " in report
    assert "findings" not in report.lower()


def test_baseline_fails_only_past_the_threshold(compare, tmp_path):
    baseline = tmp_path / "baseline.json"
    launch, target = write_gather(tmp_path), "--target=riscv64-rvv"
    compare(launch, target, "--format=json", "-o", baseline)
    compare(launch, target, f"--baseline={baseline}", "--threshold=0")

    write_gather(tmp_path, block=128)
    message = compare(launch, target, f"--baseline={baseline}", status=1).stderr
    assert "'instructions executed' went from" in message
    compare(launch, target, f"--baseline={baseline}", "--threshold=150")
    assert "no figures for 'host'" in compare(launch, "--target=host", f"--baseline={baseline}", status=1).stderr


def render(page, folder):
    """The page's elements once its script has run."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "this test needs Chromium"
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    command = [chromium, *flags, f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return re.sub(r"<script.*?</script>", "", document, flags=re.DOTALL)


def test_page_links_lines_draws_layouts_and_keeps_text_as_text(compare, tmp_path):
    page = tmp_path / "report.html"
    compare(write_gather(tmp_path), "--target=gfx942", "--format=html", "-o", page)
    assert not re.search(r"https?://", page.read_text())
    click = """<script>
        [...byId("stage-tabs").children].find((tab) => tab.textContent === "asm").click();
        byId("source").children[7].click();
    </script></body>"""
    page.write_text(page.read_text().replace("</body>", click))

    document = render(page, tmp_path)
    assert "<title>gather: Tilewright comparison</title>" in document
    assert "<img" not in document
    assert GATHER.splitlines()[3] in html.unescape(document)
    assert re.search(r'<div data-line="8" class="chosen">\s*(global|buffer)_store', document)
    assert "<canvas" in document
    assert 'class="bar"' in document
