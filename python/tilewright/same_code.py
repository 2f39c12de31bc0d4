"""Makes Triton's frontend order and locate operations as Tilewright's does, so that both lead to the same binary.

The order of operations, and of the results of loops and branches, steers register allocation. Positions end up in the
line table. The wrappers here change only kernels that are being built for Tilewright.
"""

import ast
import copy
import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

from triton._C.libtriton import ir
from triton.compiler.code_generator import CodeGenerator

from .semantics import Deferred, is_for_tilewright

# Triton visits a kernel recursively, and the wrappers nearly double the frames. This is twice Python's default limit.
RECURSION_LIMIT = 2000


def wrap(method: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` takes the original method, bound to its generator, and then the generator and the arguments."""
    original = getattr(CodeGenerator, method)

    def choose(generator: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_for_tilewright(generator.builder):
            return original(generator, *args, **kwargs)
        return wrapper(functools.partial(original, generator), generator, *args, **kwargs)

    setattr(CodeGenerator, method, choose)


def evaluate_keywords_last(visit_call: Callable[..., Any], generator: Any, node: ast.Call) -> Any:
    """Triton evaluates a call's keywords first, and Python last."""
    if not node.keywords:
        return visit_call(node)
    expressions = [arg.value if isinstance(arg, ast.Starred) else arg for arg in node.args]
    values = [Deferred(functools.cache(functools.partial(generator.visit, each))) for each in expressions]

    def compute_first_keyword() -> Any:
        for value in values:
            value.compute()
        return generator.visit(node.keywords[0].value)

    call = copy.copy(node)
    call.args = [
        ast.Starred(new) if isinstance(old, ast.Starred) else new for old, new in zip(node.args, values, strict=True)
    ]
    call.keywords = [ast.keyword(node.keywords[0].arg, Deferred(compute_first_keyword)), *node.keywords[1:]]
    return visit_call(call)


def order_by_assignment(names: Iterable[str], statement: ast.stmt) -> list[str]:
    """Sorts `names` by their first assignment in `statement`. Those that it does not assign come last."""
    targets = [node for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    assigned = [target.id for target in sorted(targets, key=lambda target: (target.lineno, target.col_offset))]
    return sorted(names, key=lambda name: assigned.index(name) if name in assigned else len(assigned))


def order_loop_values(
    find_carries: Callable[..., Any], generator: Any, loop: ast.stmt, scope: dict[str, Any], **kwargs: Any
) -> Any:
    return find_carries(loop, {name: scope[name] for name in order_by_assignment(scope, loop)}, **kwargs)


def order_branch_results(visit_blocks: Callable[..., Any], generator: Any, branch: ast.If, *args: Any) -> Any:
    *blocks, names = visit_blocks(branch, *args)
    return *blocks, order_by_assignment(names, branch)


def keep_parameter_names(rename: Callable[..., Any], generator: Any, value: Any, name: str) -> None:
    """After `end = size` in a branch, Triton would call the parameter `end`, and so would the binary."""
    if not isinstance(generator.cur_node, ast.If):
        rename(value, name)


def locate_operations(visit: Callable[..., Any], generator: Any, node: ast.AST) -> Any:
    """Puts `a.b` at `b`. Triton 3.6 would also leave each operation at the position of its last operand."""
    if isinstance(node, ast.Attribute) and (end := getattr(node, "end_col_offset", None)):
        node.lineno, node.col_offset = node.end_lineno or node.lineno, end - len(node.attr)
    outer = generator.builder.get_loc()
    result = visit(node)
    generator.builder.set_loc(outer)
    return result


def keep_position(method: str) -> None:
    """Triton would give the end of a branch or loop the position of the last operation in it."""
    move = getattr(ir.builder, method)

    def move_at_same_position(builder: Any, block: Any) -> None:
        position = builder.get_loc()
        move(builder, block)
        if is_for_tilewright(builder):
            builder.set_loc(position)

    setattr(ir.builder, method, move_at_same_position)


def locate_in_user_code(visit_module: Callable[..., Any], generator: Any, node: ast.Module) -> Any:
    """Counts columns from 1. Triton's own functions get no positions, so their code belongs to the calling line."""
    builder, function = generator.builder, generator.jit_fn
    create_loc = builder.create_loc
    if (function.__module__ or "").startswith("triton.language"):
        builder.create_loc = lambda file, line, column: builder.create_name_loc(function.__name__, None)
    elif not hasattr(generator, "begin_col"):
        indent = len(function.raw_src[0]) - len(function.raw_src[0].lstrip())
        builder.create_loc = lambda file, line, column: create_loc(file, line, 1 + indent + column)
    return visit_module(node)


@functools.cache
def install() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    wrap("visit_Call", evaluate_keywords_last)
    wrap("_find_carries", order_loop_values)
    wrap("visit_then_else_blocks", order_branch_results)
    wrap("_maybe_set_loc_to_name", keep_parameter_names)
    wrap("visit", locate_operations)
    wrap("visit_Module", locate_in_user_code)
    keep_position("set_insertion_point_to_start")
    keep_position("set_insertion_point_to_end")
