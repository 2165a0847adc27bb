"""ICC profiles whose effect is known, built from the ICC specification (version 2)."""

import struct

import numpy as np

D50 = (0.9642, 1.0, 0.8249)
SRGB_PRIMARIES = {
    b"r": (0.43607, 0.22249, 0.01392),
    b"g": (0.38515, 0.71687, 0.09708),
    b"b": (0.14307, 0.06061, 0.71410),
}


def srgb_of_linear(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def linear_profile(space):
    """In the space RGB or GRAY, a pixel's values are proportional to its light."""
    straight = b"curv" + bytes(8)
    if space == "GRAY":
        return _profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": straight})
    tags = {band + b"TRC": straight for band in SRGB_PRIMARIES}
    tags |= {band + b"XYZ": _xyz(primary) for band, primary in SRGB_PRIMARIES.items()}
    return _profile(b"mntr", b"RGB ", b"XYZ ", tags)


def grey_ink_profile():
    """CMYK in which every mix of inks without black is the grey L* = 50."""
    straight = bytes(range(256))
    table = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + _fixed(np.eye(3).ravel())
    table += straight * 4 + bytes([128, 128, 128, 0, 128, 128]) * 2**3 + straight * 3
    return _profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table})


def _fixed(numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def _xyz(numbers):
    return b"XYZ " + bytes(4) + _fixed(numbers)


def _profile(device, space, connection, tags):
    tags = {b"wtpt": _xyz(D50), **tags}
    index, body = struct.pack(">I", len(tags)), b""
    start = 128 + 4 + 12 * len(tags)
    for name, data in tags.items():
        index += struct.pack(">4sII", name, start + len(body), len(data))
        body += data
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + device + space + connection
    header += bytes(12) + b"acsp" + bytes(28) + _fixed(D50)
    return header.ljust(128, b"\0") + index + body
