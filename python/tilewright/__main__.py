"""python -m tilewright: runs a program that was written for a GPU, on a machine that has none."""

import argparse
import os
import runpy
import sys
from pathlib import Path
from types import ModuleType

from . import declarations, drop_in, gpu_driver, settings, targets


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m tilewright",
        usage="%(prog)s --target=TARGET [--compiler=COMPILER] (SCRIPT | -m MODULE | -c CODE) [ARGUMENT ...]",
        description="Run a program that was written for a GPU, on a machine that has none.",
        allow_abbrev=False,
    )
    parser.add_argument("--target", required=True, choices=targets(), help="the chip that the program sees")
    parser.add_argument(
        "--compiler",
        choices=settings.COMPILERS,
        default="tilewright",
        help="with `triton`, the emulator runs the code of Triton's own AMD backend",
    )
    return parser


def split_command(words: list[str]) -> tuple[list[str], str, list[str]]:
    """Our own flags, then -m or -c if one follows, and the program with its arguments. argparse would drop a `--`."""
    for index, word in enumerate(words):
        if word.startswith(("-m", "-c")):
            return words[:index], word[:2], [*filter(None, [word[2:]]), *words[index + 1 :]]
        if not word.startswith("-") and (index == 0 or words[index - 1] not in ("--target", "--compiler")):
            return words[:index], "", words[index:]
    return words, "", []


def run(form: str, program: str, arguments: list[str]) -> None:
    """As Python would. runpy's public functions take `__main__` away before exit handlers and other threads end."""
    sys.modules["tilewright.__main__"] = sys.modules["__main__"]
    sys.modules["__main__"] = module = ModuleType("__main__")
    sys.argv = [form or program, *arguments]
    if form == "-m":
        runpy._run_module_as_main(program)  # type: ignore[attr-defined]
    elif form == "-c":
        exec(compile(program, "<string>", "exec"), vars(module))
    else:
        path = Path(program).absolute()
        sys.path[0], module.__file__ = str(path.resolve().parent), str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))


def main() -> None:
    parser = make_parser()
    own, form, program = split_command(sys.argv[1:])
    flags = parser.parse_args(own)
    if not program:
        parser.error("give a script, -m and a module, or -c and code")
    if not form and not Path(program[0]).is_file():
        parser.error(f"cannot open {program[0]}: there is no such file")
    properties = declarations.properties(flags.target)
    if flags.compiler == "triton" and properties["backend"] != "hip":
        parser.error("--compiler=triton needs an AMD target")

    # NVIDIA's code has no emulator, so there the program sees the machine as it is.
    if properties["backend"] == "cuda":
        if not gpu_driver.has_gpu_for(flags.target):
            parser.error(f"{flags.target} has no emulator, and PyTorch finds no such GPU in this machine")
        os.environ["TILEWRIGHT_TARGET"] = flags.target
    else:
        drop_in.start(flags.target, flags.compiler)
    run(form, program[0], program[1:])


if __name__ == "__main__":
    main()
