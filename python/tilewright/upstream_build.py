"""python -m tilewright.upstream_build TARGET FOLDER [INCLUDE_DIR ...]: the Python half of `compare --upstream`.

Compiles FOLDER/launch.json with Triton's own backend, and writes the files `binary` and `run-options` beside it.
"""

import ast
import json
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import triton
import triton.language as tl
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, IRSource, make_backend

from . import current_target, declarations, drop_in

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def list_names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def list_bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    nodes = list(ast.walk(statement))
    imported = {(each.asname or each.name).partition(".")[0] for each in nodes if isinstance(each, ast.alias)}
    return list_names(statement, ast.Store) | imported | {each.name for each in nodes if isinstance(each, DEFINITIONS)}


def list_globals(statement: ast.stmt) -> set[str]:
    used = list_names(statement, ast.Load)
    if not isinstance(statement, ast.FunctionDef):
        return used
    parameters = {each.arg for each in ast.walk(statement.args) if isinstance(each, ast.arg)}
    return used - parameters - list_names(statement, ast.Store)


def count_needed_statements(statements: list[ast.stmt], kernel: str) -> int:
    """A script may go on to launch its kernels, so it runs only as far as the kernel needs."""
    needed, found = {kernel}, set[int]()
    while more := {index for index, each in enumerate(statements) if list_bound_names(each) & needed} - found:
        found |= more
        needed = needed.union(*(list_globals(statements[index]) for index in more))
    return max(found, default=-1) + 1


def load_kernel(path: Path, name: str) -> Any:
    root, parts = path.parent, [path.stem]
    while (root / "__init__.py").exists():
        root, parts = root.parent, [root.name, *parts]
    sys.path.insert(0, str(root))
    module = ModuleType(".".join(parts))
    module.__file__, module.__package__ = str(path), ".".join(parts[:-1])
    tree = ast.parse(path.read_bytes(), path)
    del tree.body[count_needed_statements(tree.body, name) :]
    sys.modules.setdefault(module.__name__, module)
    exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    kernel = getattr(module, name)
    while not isinstance(kernel, triton.JITFunction):
        kernel = kernel.fn
    return kernel


def read_constant(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(read_constant, value))
    if not isinstance(value, dict):
        return value
    if "float" in value:
        return float(value["float"])
    return getattr(tl, value["dtype"], None) or tl.str_to_ty(value["dtype"], None)


def specialize(kernel: Any, launch: dict[str, Any]) -> ASTSource:
    arguments = {each["name"]: each for each in launch["args"]}
    constants = {each.name: each.default for each in kernel.params if each.has_default and each.name not in arguments}
    constants |= {name: read_constant(value) for name, value in launch["constants"].items() if name in kernel.arg_names}
    signature = {name: arguments[name]["type"] if name in arguments else "constexpr" for name in kernel.arg_names}
    promises = {
        (kernel.arg_names.index(name),): [
            [f"tt.{key}", each[key]] for key in ("divisibility", "pointer_range") if key in each
        ]
        for name, each in arguments.items()
    }
    return ASTSource(kernel, signature, constants, promises)


def simplify(path: Path, target: GPUTarget, options: dict[str, Any], result: Path) -> str:
    """Triton skips its first stage for a file of IR, though the later ones need calls to be inlined."""
    backend, stages = make_backend(target), dict[str, Any]()
    source = IRSource(str(path), context := ir.context(), backend)
    source.module.context = context
    backend.add_stages(stages, backend.parse_options(options), source.language)
    result.write_text(str(stages["ttir"](source.module, {})))
    return str(result)


def main(name: str, folder: str, *include_dirs: str) -> None:
    target = GPUTarget(**vars(current_target.describe(name)))
    # The kernel's file may ask about its GPU.
    drop_in.start(name, "triton")
    sys.path[:0] = include_dirs
    launch = json.loads((Path(folder) / "launch.json").read_bytes())
    path = (Path(folder) / launch["source"]).resolve()
    # Where nothing asks for a value, each compiler has its own default.
    declared = declarations.options(name)
    options = {key: value for key, value in launch["options"].items() if value != declared[key].default}
    if path.suffix == ".py":
        source = specialize(load_kernel(path, launch["kernel"]), launch)
    else:
        source = simplify(path, target, options, Path(folder) / "simplified.ttir")
    kernel = triton.compile(source, target=target, options=options)
    binary = kernel.asm["ptx"].encode() if target.backend == "cuda" else kernel.asm["hsaco"]
    (Path(folder) / "binary").write_bytes(binary)
    (Path(folder) / "run-options").write_text(f"dynamic_lds={kernel.metadata.shared}")


if __name__ == "__main__":
    main(*sys.argv[1:])
