"""The smallest Outlook .msg file: a compound file (MS-CFB) of property streams (MS-OXMSG)."""

import struct

END, FREE, MINI = 0xFFFFFFFE, 0xFFFFFFFF, 64


def msg(subject, body, sender):
    texts = {0x0037: subject, 0x1000: body, 0x5D01: sender}
    streams = {f"__substg1.0_{number:04X}001F": text.encode("utf-16-le") for number, text in texts.items()}
    streams["__properties_version1.0"] = bytes(32) + b"".join(
        struct.pack("<HHIQ", 0x1F, number, 6, 2 * len(text) + 2) for number, text in texts.items()
    )
    entries, small, chain = [], b"", []
    for index, (name, content) in enumerate(streams.items(), 1):
        entries.append(_entry(name, 2, index + 1 if index < len(streams) else FREE, FREE, len(chain), len(content)))
        sectors = -(-len(content) // MINI)
        chain += [*range(len(chain) + 1, len(chain) + sectors), END]
        small += content.ljust(sectors * MINI, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + struct.pack("<5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10I", 0, 1, 1, 0, 4096, 3, 1, END, 0, 0)
    directory = _entry("Root Entry", 5, FREE, 1, 4, len(small)) + b"".join(entries)
    # The sectors hold the allocation table, the directory (two), the small streams' table, and the small streams.
    return (
        header.ljust(512, b"\xff")
        + _table([0xFFFFFFFD, 2, END, END, END])
        + directory.ljust(1024, b"\0")
        + _table(chain)
        + small.ljust(512, b"\0")
    )


def _entry(name, kind, sibling, child, start, size):
    name = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, FREE, sibling, child, start, size)


def _table(numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers).ljust(512, b"\xff")
