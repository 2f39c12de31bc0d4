# Shared code names no vendor's hardware or options, and asks an interface instead of listing the dot operations.
# RUN: %python %s

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHARED = ["core", "tools", "capi", "dialects", "conversion"]
VENDOR_WORDS = """
    amd amdg amdgpu amdgcn gfx\\d* cdna\\d* rdna\\d* mfma wmma lds vgprs? agprs? sgprs? dpp hsaco hip rocm
    kpack nonkdim eu
    nvidia nvptx nvg ptx ptxas cuda sm\\d+ ampere hopper wgmma ldmatrix
    riscv\\d* risc rvv vlen lmul vsetvli zvfh qemu spacemit x86 avx\\d* neon
"""
VENDOR_WORD = re.compile("|".join(VENDOR_WORDS.split()))
# The C API's field `vlen` is a released name, and `__triton_hip_` starts symbols of the math library.
ALLOWED = {"vlen": "capi/", "hip": "dialects/tt/IR/MathLibrary."}
DOT_LIST = re.compile(r"<[^<>;]*\bDotOp\b[^<>;]*\bDotScaledOp\b|<[^<>;]*\bDotScaledOp\b[^<>;]*\bDotOp\b")


def split_words(line):
    """Splits identifiers too: `getLDSBytes` has the word `lds`, and `sm_90` is `sm90`."""
    line = re.sub(r"\bsm_(?=\d)", "sm", line)
    return [word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*", line)]


def find_problems(path, text):
    for number, line in enumerate(text.splitlines(), 1):
        for word in split_words(line):
            if VENDOR_WORD.fullmatch(word) and not (word in ALLOWED and path.startswith(ALLOWED[word])):
                yield f"{number}: names {word}"
    for match in DOT_LIST.finditer(text):
        yield f"{text.count(chr(10), 0, match.start()) + 1}: lists the dot operations"


assert len(list(find_problems("core", "getLDSBytes(sm_90); isa<tt::DotOp,\n tt::DotScaledOp>(op); // holds"))) == 3

problems = [
    f"{path.relative_to(ROOT)}:{problem}"
    for folder in SHARED
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".cpp", ".h", ".td")
    for problem in find_problems(str(path.relative_to(ROOT)), path.read_text())
]
sys.exit("\n".join(problems) or None)
