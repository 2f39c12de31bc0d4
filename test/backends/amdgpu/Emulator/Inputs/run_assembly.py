"""Runs the kernels of an assembly test in the emulator, and prints what each one shows.

A kernel starts at a line such as `//--- name gfx942 gfx1100 waves=2 lds=256`, which lists the chips to run it on.
It starts with the thread's index in v0, the program's in s96, and the address of the buffer `out` in s[100:101].
`show REGISTER` stores a vector register in the next row of `out`. Each row is printed in hexadecimal, as one word if
all threads agree. A launch that fails prints its error instead. With `warnings=1`, only the rules of the hardware that
the kernel breaks are printed; the other kernels need not keep them.
"""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROWS = 64
UNUSED = 0x5A5A5A5A

KERNEL = """
.macro show register
  global_store_dword v127, \\register, s[100:101]
  v_lshl_add_u32 v127, 1, {row_shift}, v127
.endm
.text
.globl test
.p2align 8
.type test,@function
test:
  s_mov_b32 s96, {program_id}
  s_load_dwordx2 s[100:101], s[{arguments}:{arguments}+1], 0
  v_lshlrev_b32 v127, 2, v0
  {wait}
# {line} "{path}"
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel test
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size {lds}
  .amdhsa_private_segment_fixed_size {scratch}
  .amdhsa_next_free_vgpr 160
  .amdhsa_next_free_sgpr 102
  .amdhsa_float_denorm_mode_32 3
  {directives}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer}}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {lds}
    .private_segment_fixed_size: {scratch}
    .max_flat_workgroup_size: {threads}
    .wavefront_size: {wave_size}
    .sgpr_count: 102
    .vgpr_count: 160
.end_amdgpu_metadata
"""


@dataclass
class Kernel:
    path: Path
    line: int
    body: str
    chip: str
    waves: int = 1
    grid: int = 1
    lds: int = 0
    scratch: int = 0
    # The size of `out`, if it is not to be a whole number of rows.
    size: int = 0
    statistics: int = 0
    warnings: int = 0

    @property
    def wave_size(self) -> int:
        return 64 if self.chip.startswith("gfx9") else 32

    @property
    def threads(self) -> int:
        return self.waves * self.wave_size

    def assembly(self) -> str:
        directives = ".amdhsa_accum_offset 128" if self.wave_size == 64 else ".amdhsa_wavefront_size32 1"
        # gfx90a gets the descriptor of its scratch memory in s[0:3].
        arguments = 4 if self.chip == "gfx90a" else 0
        if arguments:
            directives += "\n.amdhsa_user_sgpr_private_segment_buffer 1"
        return KERNEL.format(
            **vars(self),
            threads=self.threads,
            wave_size=self.wave_size,
            row_shift=self.threads.bit_length() + 1,
            arguments=arguments,
            program_id="ttmp9" if self.chip == "gfx1201" else f"s{arguments + 2}",
            wait="s_wait_kmcnt 0" if self.chip == "gfx1201" else "s_waitcnt lgkmcnt(0)",
            directives=directives,
        )


def build(kernel: Kernel, folder: Path) -> Path:
    source, relocatable, linked = folder / "test.s", folder / "test.o", folder / "test.hsaco"
    source.write_text(kernel.assembly())
    target = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={kernel.chip}"]
    if kernel.wave_size == 32:
        target.append("-mattr=+real-true16")
    subprocess.run(["llvm-mc", *target, "-g", "-filetype=obj", source, "-o", relocatable], check=True)
    subprocess.run(["ld.lld", "-shared", relocatable, "-o", linked], check=True)
    return linked


def launch(kernel: Kernel, binary: Path, folder: Path) -> subprocess.CompletedProcess[str]:
    out = {"name": "out", "type": "*u8", "shape": [kernel.size or 4 * ROWS * kernel.threads], "fill": UNUSED & 0xFF}
    description = {"source": str(kernel.path), "kernel": "test", "grid": [kernel.grid], "args": [out]}
    (folder / "launch.json").write_text(json.dumps(description))
    flags = [f"--target={kernel.chip}", f"--binary={binary}", f"--out={folder}"]
    if kernel.statistics:
        flags.append("--statistics")
    command = ["tilewright", "run", str(folder / "launch.json"), *flags]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def run(kernel: Kernel, folder: Path) -> None:
    done = launch(kernel, build(kernel, folder), folder)
    lines = done.stdout.splitlines()
    if done.returncode:
        print(f"exit {done.returncode}:", next(line for line in lines if "error:" in line))
    elif kernel.warnings:
        print(*[line for line in lines if "warning:" in line] or ["no warnings"], sep="\n")
    elif kernel.statistics:
        print(done.stdout)
    elif kernel.size:
        print(np.load(folder / "out.npy").tobytes().hex(" "))
    else:
        for row in np.load(folder / "out.npy").view(np.uint32).reshape(ROWS, -1):
            if (row != UNUSED).any():
                print("row", *(f"{word:x}" for word in (row[:1] if (row == row[0]).all() else row)), ".")


def main() -> None:
    path = Path(sys.argv[1])
    text = path.read_text()
    for match in re.finditer(r"^//--- ([^\n]*)\n(.*?)(?=^//--- |\Z)", text, re.MULTILINE | re.DOTALL):
        name, *words = match[1].split()
        settings = {key: int(value) for key, value in (word.split("=") for word in words if "=" in word)}
        for chip in (word for word in words if "=" not in word):
            print(f"== {name} on {chip}", flush=True)
            with tempfile.TemporaryDirectory() as folder:
                run(Kernel(path, text.count("\n", 0, match.start(2)) + 1, match[2], chip, **settings), Path(folder))


if __name__ == "__main__":
    main()
