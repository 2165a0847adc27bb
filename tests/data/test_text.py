import csv
import json

import openpyxl
import pytest

from grmd_gui import InputError, load_dataset
from grmd_gui.common.errors import UnclearInput
from tests.data import layouts
from tests.making import picture_rows, table

CAPTIONS = {
    "cp1251": ["красный круг на столе", "зелёная трава", "синее небо над морем"],
    "cp1253": ["κόκκινος κύκλος", "πράσινο γρασίδι", "μπλε ουρανός"],
    "cp932": ["机の上の赤い丸", "緑の草", "海の上の青い空"],
    "gbk": ["桌子上的红色圆形", "绿色的草地", "海上的蓝天"],
    "cp1250": ["czerwone kółko na stole", "zielona łąka", "błękitne niebo nad rzeką"],
}
WESTERN = [
    ["a naïve drawing", "the dog’s bowl", "£5 at the café"],
    ["perché è così", "più verde", "la città"],
    ["señal roja", "césped del año", "cielo añil"],
    ["roter Würfel", "grüne Wiese", "großer blauer Käfer"],
]


def captioned(folder, captions):
    rows = picture_rows(folder, 4)
    for number, row in enumerate(rows):
        row[1] = captions[number % 3]
    return rows


def as_table(folder, rows, encoding):
    table(folder / "pairs.csv", rows, encoding=encoding)


def as_sidecars(folder, rows, encoding):
    for path, text, _, _ in rows:
        (folder / path).with_suffix(".txt").write_text(text, encoding)


def as_json_lines(folder, rows, encoding):
    lines = [json.dumps({"image": r[0], "text": r[1]}, ensure_ascii=False) for r in rows]
    (folder / "metadata.jsonl").write_text("\n".join(lines), encoding)


@pytest.mark.parametrize("save", [as_table, as_sidecars, as_json_lines])
@pytest.mark.parametrize("encoding", CAPTIONS)
def test_other_code_pages_are_asked_about(tmp_path, save, encoding):
    save(tmp_path, captioned(tmp_path, CAPTIONS[encoding]), encoding)
    with pytest.raises(UnclearInput, match=r"line \d.*--map encoding=") as refusal:
        load_dataset(tmp_path)
    suggested = next(iter(refusal.value.roles.choices["encoding"]))
    for name in (encoding, suggested):
        dataset = load_dataset(tmp_path, mapping={"encoding": name})
        assert set(dataset.texts) == set(CAPTIONS[encoding])


@pytest.mark.parametrize("save", [as_table, as_sidecars])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("captions", WESTERN)
def test_western_and_unicode_files_open_unasked(tmp_path, save, encoding, captions):
    save(tmp_path, captioned(tmp_path, captions), encoding)
    assert set(load_dataset(tmp_path).texts) == set(captions)


@pytest.mark.parametrize("stray", [b"\xe9", b"\xff", b"\x92 \x93 \x94 \x96 \xa3 \xe9 \xe8"])
@pytest.mark.parametrize("mark", ["utf-8", "utf-8-sig"])
def test_a_stray_byte_does_not_spoil_other_lines(tmp_path, stray, mark):
    rows = captioned(tmp_path, ["a café", "a hat", "a dog"])
    rows[5][1] = "a STRAY"
    path = table(tmp_path / "pairs.csv", rows, encoding=mark)
    path.write_bytes(path.read_bytes().replace(b"STRAY", stray))
    with pytest.raises(UnclearInput, match=r"line 7 is not valid UTF-8.*--map encoding=utf-8"):
        load_dataset(path)
    dataset = load_dataset(path, mapping={"encoding": "utf-8"})
    assert dataset.texts[:5] == tuple(row[1] for row in rows[:5])
    assert dataset.notices == (
        "Captions and class names with bytes that are not utf-8, shown as \ufffd: 1.",
    )


def test_a_named_encoding_spares_the_captions_in_unicode(tmp_path):
    rows = captioned(tmp_path, CAPTIONS["cp1251"])
    as_sidecars(tmp_path, rows[:6], "cp1251")
    as_sidecars(tmp_path, rows[6:9], "utf-8")
    as_sidecars(tmp_path, rows[9:], "utf-16")
    dataset = load_dataset(tmp_path, mapping={"encoding": "cp1251"})
    assert set(dataset.texts) == set(CAPTIONS["cp1251"])


def test_lists_take_an_encoding(tmp_path):
    layouts.listed_labels(tmp_path)[-1].write_text("муравей\nпчела\nсверчок", "cp1251")
    with pytest.raises(UnclearInput, match=r"categories\.list, line 1.*encoding=cp1251"):
        load_dataset(tmp_path)
    dataset = load_dataset(tmp_path, mapping={"encoding": "cp1251"})
    assert dataset.classes == ("муравей", "пчела", "сверчок")


@pytest.mark.parametrize("name", ["klingon", "rot13", "idna", ""])
def test_an_unknown_encoding_is_refused(pictures_path, name):
    with pytest.raises(InputError, match="Unknown encoding"):
        load_dataset(pictures_path, mapping={"encoding": name})


def test_excels_line_breaks_are_spaces(tmp_path):
    rows = captioned(tmp_path, ["one_x000D_\ntwo", "three_x000B_four", "grid_x0256_y"])
    (tmp_path / rows[0][0]).rename(tmp_path / "tile_x0010_y0020.png")
    rows[0][0], rows[1][2] = "tile_x0010_y0020.png", "red_x000D_\n"
    rows[2][0] += "_x000D_\n"
    book = openpyxl.Workbook()
    for row in (["image", "text", "label", "split"], *rows):
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    dataset = load_dataset(tmp_path)
    assert dataset.texts == ("one two", "three four", "grid_x0256_y") * 4
    assert dataset.classes == ("blue", "green", "red")


def test_an_empty_caption_file_is_no_fault_of_decoding(tmp_path, caplog):
    layouts.class_folders(tmp_path)[0].write_bytes(b"")
    assert load_dataset(tmp_path).texts.count("") == 1
    assert not caplog.records


def test_long_cells_are_read_under_the_hosts_own_limit(tmp_path):
    rows = picture_rows(tmp_path, 4)
    rows[0][1] = "long" * 50_000
    path = table(tmp_path / "pairs.csv", rows)
    before = csv.field_size_limit(5)
    try:
        assert load_dataset(path).texts[0] == rows[0][1]
        assert csv.field_size_limit() == 5
    finally:
        csv.field_size_limit(before)
