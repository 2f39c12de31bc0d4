# Each folder includes only those above it. The link graph cannot see the use of a header alone.
# RUN: %python %s

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
CORE = ["support", "frontend", "interpreter", "compile", "execute", "evaluate"]
LAYERS = ["runtime", "dialects", "conversion", *(f"core/{name}" for name in CORE), "backends/common", "backends"]
LAYERS += ["capi", "tools", "python"]


def find_layer(path):
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer + "/")), None)


def find_backend(path):
    match = re.match(r"backends/(?!common/)(\w+)/", path)
    return match and match[1]


def may_include(source, header):
    if header.startswith(("llvm/", "mlir/")):
        return not source.startswith(("runtime/", "python/"))
    if find_backend(header):
        return find_backend(header) == find_backend(source)
    return find_layer(header) is None or find_layer(header) <= find_layer(source)


assert not may_include("core/frontend/A.cpp", "core/compile/B.h")
assert not may_include("backends/host/A.cpp", "backends/riscv/B.h")
assert not may_include("runtime/A.c", "llvm/B.h")

sources = {path for layer in LAYERS for path in (ROOT / layer).rglob("*") if path.suffix in (".c", ".cpp", ".h", ".td")}
assert sources
problems = [
    f"{source.relative_to(ROOT)} may not include {header}"
    for source in sorted(sources)
    for header in re.findall(r'^#?include ["<](.*)[">]', source.read_text(), re.MULTILINE)
    if not may_include(str(source.relative_to(ROOT)), header)
]
sys.exit("\n".join(problems) or None)
