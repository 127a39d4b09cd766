"""A few words are enough to detect the encoding."""

import pytest

from dtviz import read_table


def create_table(words, row_count):
    cells = [words[row % len(words)] for row in range(row_count)]
    rows = [f"{20 + row % 37},{'sunny' if row % 3 else 'rain'},{c}" for row, c in enumerate(cells)]
    return "\r\n".join(["age,outlook,label", *rows]), cells


CHINESE = ["是/否", "男/女", "好瓜/坏瓜", "及格/不及格", "高/中/低", "良性/恶性", "无/yes", "未测"]
CHINESE += ["T恤", "T恤/other", "U盘", "1班/2班", "A级/B级", "否"]
WESTERN = ["café", "é", "Größe", "não/sim", "coração", "Pää", "£/££/£££", "°C", "it’s", "ÉTÉ"]
WESTERN += ["FÄÄRI", "Café Nero/£3/Bob’s"]


@pytest.mark.parametrize("row_count", [3, 400])
@pytest.mark.parametrize(
    ("words", "encoding"),
    [(words, encoding) for words in CHINESE for encoding in ("gbk", "utf-8")]
    + [(words, encoding) for words in WESTERN for encoding in ("cp1252", "utf-8")]
    + [(words, "cp1251") for words in ("м/ж", "М/Ж", "да/нет", "Омск")],
)
def test_encoding_is_detected_from_one_or_two_words(words, encoding, row_count):
    text, cells = create_table(words.split("/"), row_count)
    assert read_table(text.encode(encoding))["label"].tolist() == cells


def test_encoding_is_detected_from_header_or_last_row():
    rows = "1,x\n" * 60_000
    assert list(read_table(f"年龄,b\n{rows}".encode("gbk"))) == ["年龄", "b"]
    assert read_table(f"a,b\n{rows}2,未测\n".encode("gbk"))["b"].iloc[-1] == "未测"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("цвет,спелый\nзелёный,да\nтёмный,нет", "cp1251"),
        ("색깔,익음\n초록,예\n검정,아니오", "cp949"),
        ("色澤,根蒂,好瓜\n青綠,蜷縮,是\n烏黑,硬挺,否", "big5"),
        ("天気,気温,ゴルフ\n晴れ,高い,しない\n雨,低い,する", "cp932"),
    ],
)
def test_small_table_in_national_encoding_is_decoded(text, encoding):
    table = read_table(text.encode(encoding))
    rows = [list(table), *table.to_numpy().tolist()]
    assert rows == [line.split(",") for line in text.split("\n")]


def test_encoding_argument_overrides_detection():
    for word in ("T恤", "女"):  # The GBK bytes of 女 are valid UTF-8 too.
        text, cells = create_table([word, "other"], 10)
        assert read_table(text.encode("gbk"), encoding="gbk")["label"].tolist() == cells
