from typing import NamedTuple


class Parameter(NamedTuple):
    """One value that a kernel takes at run time."""

    name: str
    # As Triton spells it, which unlike the IR tells unsigned from signed.
    kind: str
