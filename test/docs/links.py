# RUN: %python %s %build
"""Checks that each relative link, anchor and path in the Markdown files exists, and that the index is complete."""

import re
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1])
INDEX = ROOT / "docs/README.md"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("test/*/*.md")])
FOLDERS = [path.name for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith("build")]

FENCED = re.compile(r"^ *```.*?^ *```$", re.M | re.S)
CODE = re.compile(r"`[^`]+`")
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
HEADING = re.compile(r"^#+ (.*)$", re.M)
# A path from the root of the repository, or of a generated page. It may have wildcards.
PATH = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, FOLDERS))}|build/docs)/[\w./*-]*[\w/*]")


def get_prose(page):
    return FENCED.sub("", page.read_text())


def list_anchors(page):
    """As GitHub makes them from the headings."""
    names = Counter(re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in HEADING.findall(get_prose(page)))
    return {f"{name}-{repeat}" if repeat else name for name, count in names.items() for repeat in range(count)}


def list_links(page):
    for path, anchor in LINK.findall(CODE.sub("", get_prose(page))):
        yield (page.parent / path).resolve() if path else page, anchor


def exists(path):
    """A word in capitals stands for any name. Generated files are in the build folder."""
    pattern = re.sub(r"(?<=/)[A-Z]+(?=/|$)", "*", path)
    if pattern.startswith("build/") or pattern.endswith(".inc"):
        return any(BUILD.glob(pattern.removeprefix("build/")))
    return any(ROOT.glob(pattern))


def find_problems(page):
    for target, anchor in list_links(page):
        if not target.exists():
            yield f"the link to {target} leads nowhere"
        elif anchor and anchor not in list_anchors(target):
            yield f"{target.name} has no heading #{anchor}"
    # The changelog names files that have moved, in order to say so.
    if page.name != "CHANGELOG.md":
        code = FENCED.findall(page.read_text()) + CODE.findall(get_prose(page))
        yield from (f"there is no {path}" for path in PATH.findall("\n".join(code)) if not exists(path))
    if page == INDEX:
        listed = {INDEX} | {target for target, _ in list_links(INDEX)}
        yield from (
            f"{other.name} is not listed" for other in PAGES if other not in listed and INDEX.parent in other.parents
        )


def main():
    problems = [f"{page.relative_to(ROOT)}: {problem}" for page in PAGES for problem in find_problems(page)]
    if problems:
        sys.exit("\n".join(problems))


main()
