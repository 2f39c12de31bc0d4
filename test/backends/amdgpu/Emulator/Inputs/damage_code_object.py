"""Runs damaged copies of a code object, and prints how each launch ends."""

import struct
import tempfile
from pathlib import Path

from run_assembly import Kernel, build, launch


def damaged_copies(good: bytes) -> dict[str, bytes]:
    def patched(offset: int, data: bytes) -> bytes:
        return good[:offset] + data + good[offset + len(data) :]

    (segments,) = struct.unpack_from("<Q", good, 32)
    # The first loadable segment follows the entry for the headers themselves.
    file_size = segments + 56 + 32
    return {
        "intact": good,
        "empty": b"",
        "cut short": good[: len(good) // 2],
        "other machine": patched(18, struct.pack("<H", 62)),
        "other chip": patched(48, b"\x41"),
        "unknown chip": patched(48, b"\x2c"),
        "huge segment": patched(file_size, struct.pack("<Q", 1 << 62)),
        "renamed kernel": good.replace(b"\xa4test", b"\xa4best"),
        # The shorter name makes room for an empty entry.
        "two other kernels": good.replace(b"kernels\x91", b"kernels\x92\x80").replace(b"\xa4test", b"\xa3bet"),
        "endless list": good.replace(b".args\x91", b".args\xdd"),
        "argument too far": good.replace(b".offset\x00", b".offset\x7f"),
        "narrow argument": good.replace(b".size\x08", b".size\x04"),
        "no descriptor": good.replace(b"test.kd\x00", b"test.xx\x00"),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kernel = Kernel(Path(__file__), 1, "show v0", "gfx942")
        binary = build(kernel, folder)
        for damage, content in damaged_copies(binary.read_bytes()).items():
            binary.write_bytes(content)
            done = launch(kernel, binary, folder)
            print(f"{damage}: exit {done.returncode}: {done.stdout.strip()}")


if __name__ == "__main__":
    main()
