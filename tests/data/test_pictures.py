import json
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile
import xxhash
from PIL import Image, ImageCms

from grmd_gui import InputError
from grmd_gui.data.pictures import as_rgb, identify, open_picture
from tests.making import picture
from tests.profiles import grey_ink_profile, linear_profile, srgb_of_linear

RAMP = np.linspace(0, 1, 24 * 32).reshape(24, 32)
COLOUR_RAMP = np.dstack([RAMP, RAMP[::-1], RAMP[:, ::-1] / 2])
# How a file with each orientation stores an upright picture, from the EXIF standard.
STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a),
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def assert_shows(path, expected, atol=1):
    expected = np.broadcast_to(np.atleast_3d(expected), (*expected.shape[:2], 3))
    np.testing.assert_allclose(np.asarray(open_picture(path)), 255 * expected, atol=atol)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}], ids=["raw", "zlib"])
@pytest.mark.parametrize(
    ("kind", "black", "white"),
    [
        *[(kind, 0, 2**bits - 1) for kind in ("<u2", ">u2") for bits in (8, 10, 12, 14, 16)],
        *[(kind, -1024, 3071) for kind in ("<i2", ">i2", "<i4", ">i4")],
        ("<i2", 0, 4095),
        ("i1", -128, 127),
        ("<u4", 0, 2**32 - 1),
        ("<i4", 0, 10**6),
        *[("<f4", *ends) for ends in [(0, 1), (0, 255), (-1, 1), (-80, -20), (0, 1e-4)]],
        (">f4", 0, 1),
    ],
)
def test_deep_grey_fills_the_range(tmp_path, kind, black, white, options):
    values = (black + RAMP * (white - black)).astype(kind)
    tifffile.imwrite(tmp_path / "a.tif", values, byteorder=kind[0].replace("i", "<"), **options)
    assert_shows(tmp_path / "a.tif", RAMP, atol=1.5)


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_colour_fills_the_range(tmp_path, bits):
    values = (COLOUR_RAMP * (2**bits - 1)).round().astype(np.uint16)
    opaque = np.dstack([values, np.full(RAMP.shape, 65535, np.uint16)])
    for options in ({}, {"byteorder": ">"}, {"compression": "zlib"}):
        for samples in (values, opaque):
            tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb", **options)
            assert_shows(tmp_path / "a.tif", COLOUR_RAMP)
    planes = values.transpose(2, 0, 1)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate")
    assert_shows(tmp_path / "a.tif", COLOUR_RAMP)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    header = struct.pack(">IIBBBBB", 32, 24, 16, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = [struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks]
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert_shows(tmp_path / "a.png", COLOUR_RAMP)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("odd", "shown"), [(np.nan, 0), (np.inf, 1), (-np.inf, 0), (-9999, 0)])
def test_one_odd_value_spoils_only_its_pixel(tmp_path, odd, shown):
    values, expected = (RAMP * 200).astype(np.float32), RAMP.copy()
    values[3, 4], expected[3, 4] = odd, shown
    tifffile.imwrite(tmp_path / "a.tif", values)
    assert_shows(tmp_path / "a.tif", expected)
    tifffile.imwrite(tmp_path / "a.tif", np.full((4, 4), np.nan, np.float32))
    assert_shows(tmp_path / "a.tif", np.zeros((4, 4)))


def test_a_deep_tiff_may_call_zero_white(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", (RAMP * 65535).astype("u2"), photometric="miniswhite")
    assert_shows(tmp_path / "a.tif", 1 - RAMP)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *[
            ("a.tif", mode, {"compression": compression})
            for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "I", "F")
            for compression in ("raw", "tiff_lzw")
        ],
        *[("a.png", mode, {}) for mode in ("L", "P", "RGBA", "I;16")],
        *[("a.jpg", mode, {"quality": 100}) for mode in ("L", "RGB", "CMYK")],
        ("a.webp", "RGB", {"lossless": True}),
    ],
)
def test_every_orientation_comes_upright(tmp_path, name, mode, options):
    upright = np.zeros((16, 24), np.uint8)
    upright[:8, :8] = 255
    for orientation, stored in STORED.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        image = Image.fromarray(np.ascontiguousarray(stored(upright))).convert(mode)
        image.save(tmp_path / name, exif=exif, **options)
        assert_shows(tmp_path / name, upright / 255, atol=2)


def test_heic_is_turned_once_and_its_profile_applied(tmp_path):
    import pillow_heif  # only to write the file

    upright = np.zeros((64, 96, 3), np.uint8)
    upright[:32, :32] = 64
    for orientation, stored in STORED.items():
        exif, pixels = Image.Exif(), stored(upright)
        exif[0x0112] = orientation
        pillow_heif.from_bytes("RGB", pixels.shape[1::-1], pixels.tobytes()).save(
            tmp_path / "a.heic",
            quality=-1,
            exif=exif.tobytes(),
            icc_profile=linear_profile("RGB"),
        )
        assert_shows(tmp_path / "a.heic", srgb_of_linear(upright / 255), atol=3)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "RGB"), ("a.png", "RGBA"), ("a.png", "P"), ("a.png", "L"), ("a.tif", "RGB")],
)
def test_a_profile_is_applied_but_leaves_the_key(tmp_path, name, mode):
    grey = (40 + RAMP * 200).astype(np.uint8)
    image = Image.fromarray(grey).convert(mode)
    profile = linear_profile("GRAY" if mode == "L" else "RGB")
    image.save(tagged := tmp_path / name, icc_profile=profile)
    assert_shows(tagged, srgb_of_linear(grey / 255), atol=1.5)
    with Image.open(tagged) as opened:
        np.testing.assert_array_equal(as_rgb(as_rgb(opened)), open_picture(tagged))
    assert identify([tagged]) == {tagged: key_of(Image.fromarray(grey).convert("RGB"))}


def test_ink_goes_through_its_profile(tmp_path):
    ink = Image.new("CMYK", (8, 8), (200, 0, 90, 0))
    ink.save(tmp_path / "a.tif", icc_profile=grey_ink_profile())
    assert_shows(tmp_path / "a.tif", np.full((8, 8), srgb_of_linear(0.184)), atol=2)  # L* = 50


def test_a_damaged_or_unfitting_profile_is_ignored(tmp_path):
    lab = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    for profile in (b"rubbish", linear_profile("RGB")[:150], lab):
        picture("red", 1).save(tmp_path / "a.png", icc_profile=profile)
        assert_shows(tmp_path / "a.png", np.asarray(picture("red", 1)) / 255)


def key_of(image):
    return xxhash.xxh3_64_intdigest(image.tobytes(), seed=image.width)


def test_keys_are_those_of_the_first_release(tmp_path):
    """Saved models hold them, and they decide the split."""
    noise = np.random.default_rng(0).integers(0, 256, (1100, 1300, 3), dtype=np.uint8)
    expected = {}
    for name in ("a.jpg", "a.png", "a.bmp", "a.tif"):
        Image.fromarray(noise).save(tmp_path / name)
        with Image.open(tmp_path / name) as image:
            image.draft("RGB", (256, 256))
            expected[tmp_path / name] = key_of(image.reduce(min(image.size) // 256))
    deep = {
        "dim.tif": (RAMP * 30000).astype(np.uint16),
        "widened.tif": (RAMP * 40).astype(np.uint16) * 257,
        "float.tif": (RAMP * 0.6 - 0.01).astype(np.float32),
    }
    for name, values in deep.items():
        tifffile.imwrite(tmp_path / name, values)
        scaled = values.astype(np.float32) * (255 / (1 if name == "float.tif" else 65535))
        grey = Image.fromarray(scaled.round().clip(0, 255).astype(np.uint8))
        expected[tmp_path / name] = key_of(grey.convert("RGB"))
    assert identify(list(expected)) == expected


def test_a_file_swapped_while_it_is_checked_keeps_its_own_key(tmp_path, monkeypatch):
    from grmd_gui.data import pictures

    for colour in ("red", "blue"):
        (tmp_path / colour).mkdir()
        picture(colour, 0).save(tmp_path / colour / "a.png")
        os.utime(tmp_path / colour / "a.png", (1e9, 1e9))
    (tmp_path / "red").rename(folder := tmp_path / "photos")

    def swap_then_start(*arguments, start=pictures.ThreadPoolExecutor):
        folder.rename(tmp_path / "red")
        (tmp_path / "blue").rename(folder)
        return start(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(pictures, "ThreadPoolExecutor", swap_then_start)
        identify([folder / "a.png"])
    folder.rename(tmp_path / "blue")
    (tmp_path / "red").rename(folder)
    assert identify([folder / "a.png"]) == {folder / "a.png": key_of(picture("red", 0))}


HOST = """
import json, sys, warnings
from pathlib import Path
from PIL import Image
from grmd_gui.data.pictures import identify
Image.init()
Image.MAX_IMAGE_PIXELS = 1000
warnings.simplefilter("error", Image.DecompressionBombWarning)
def settings():
    return Image.MAX_IMAGE_PIXELS, list(warnings.filters), dict(Image.OPEN), dict(Image.EXTENSION)
before = settings()
found = identify(sorted(Path(sys.argv[1]).iterdir()))
keys = [found[path] for path in sorted(found)]
print(json.dumps([settings() == before, "pillow_heif" in sys.modules, keys]))
"""


def test_a_hosts_pillow_is_neither_changed_nor_obeyed(tmp_path):
    import pillow_heif

    image = picture("red", 0)
    for name in ("a.png", "a.jpg", "a.tif", "a.webp", "a.bmp"):
        image.save(tmp_path / name)
    image.save(tmp_path / "b.tif", compression="tiff_lzw")
    image.save(tmp_path / "a.gif", disposal=2)
    pillow_heif.from_pillow(image).save(tmp_path / "a.heic")
    printed = subprocess.check_output([sys.executable, "-c", HOST, tmp_path])
    is_unchanged, used_the_gpl_library, keys = json.loads(printed)
    assert is_unchanged
    assert not used_the_gpl_library
    found = identify(sorted(tmp_path.iterdir()))  # which lists those that it knows first
    assert keys == [found[path] for path in sorted(found)]
    assert all(isinstance(key, int) for key in keys)


@pytest.mark.filterwarnings("error")
def test_the_limit_is_200_megapixels(tmp_path):
    Image.new("L", (14_000, 14_000), 90).save(tmp_path / "a.jpg")
    assert open_picture(tmp_path / "a.jpg").getpixel((0, 0)) == (90, 90, 90)
    Image.new("RGB", (8, 8)).save(path := tmp_path / "a.webp", lossless=True)
    data = bytearray(path.read_bytes())
    data[21:25] = struct.pack("<I", 15_000 | 15_000 << 14)
    path.write_bytes(data)
    with pytest.raises(InputError, match="limit of 200 megapixels"):
        open_picture(path)
