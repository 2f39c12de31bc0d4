"""Every pass of a Passes.td is known to tilewright-opt, and has a lit test that is named after it."""

# RUN: tilewright-opt --help > %t
# RUN: %python %s %S/../../.. %build %t

import re
import sys
from pathlib import Path

source, build, help_file = map(Path, sys.argv[1:])
listed = set(re.findall(r"^ +--([\w-]+)", help_file.read_text(), re.MULTILINE))
problems = []
count = 0
for layer in ("dialects", "conversion", "backends"):
    # A backend that was left out of the build has no generated file.
    for generated in build.glob(f"{layer}/**/Passes.h.inc"):
        folder = generated.parent.relative_to(build)
        if not (source / folder / "Passes.td").exists():
            continue
        tests = {test.stem for test in (source / "test" / folder).rglob("*")}
        for name in re.findall(r'getArgument\(\) const override \{ return "(.*?)"', generated.read_text()):
            count += 1
            if name not in listed:
                problems.append(f"{name} is not registered")
            if tests.isdisjoint({name, name.partition("-")[2]}):
                problems.append(f"{name} has no test of its name in test/{folder}")
assert count, "no pass was found"
assert not problems, "\n".join(problems)
