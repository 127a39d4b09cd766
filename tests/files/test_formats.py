"""Files as pandas, R, Weka, Orange and the UCI repository write them."""

import io
import pickle
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import read_table
from dtviz.files import ReadOptionError, Sheet


def to_rows(table):
    """Return the names and the rows, with None for a missing value."""
    return [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]


def generate_names(count):
    return [f"column {number}" for number in range(1, count + 1)]


LAYOUTS = {
    "pandas' text index": (
        ",outlook,play\nD1,sunny,no\nD2,rain,yes\nD3,sunny,yes\nD4,overcast,yes",
        ["column 1", "outlook", "play"],
        ["D1", "sunny", "no"],
    ),
    "pandas' series": (",play\nD1,no\nD2,yes", ["column 1", "play"], ["D1", "no"]),
    "pandas' default names": (
        "0,1,2,label\n0.5,1.2,0.3,1\n0.1,1.0,2.5,0",
        ["0", "1", "2", "label"],
        [0.5, 1.2, 0.3, 1],
    ),
    "pandas' array": (",0,1\n0,0.5,1.2\n1,0.1,1.0", ["column 1", "0", "1"], [0, 0.5, 1.2]),
    "pandas' two index levels": (
        ",,x,y\np,u,1,a\np,v,2,b\nq,u,3,a",
        ["column 1", "column 2", "x", "y"],
        ["p", "u", 1, "a"],
    ),
    "a title one cell short": (
        "Survey,2024\nname,color,ripe\nm1,green,yes\nm2,dark,no",
        ["name", "color", "ripe"],
        ["m1", "green", "yes"],
    ),
    "years as names": ("town,2023,2024\nUlm,5,6", ["town", "2023", "2024"], ["Ulm", 5, 6]),
    "R's write.table": (
        "color,ripe\nm1,green,yes\nm2,dark,no",
        ["column 1", "color", "ripe"],
        ["m1", "green", "yes"],
    ),
    "R's write.table with spaces": (
        '"color" "sugar"\n"1" "dark green" NA\n"2" "pale" 0.5',
        ["column 1", "color", "sugar"],
        [1, "dark green", None],
    ),
    "spaces": (
        "density sugar ripe\n0.697 0.460 1\n0.243 0.267 0",
        ["density", "sugar", "ripe"],
        [0.697, 0.46, 1],
    ),
    "spaces between words": ("a b\nsunny no\nrain yes", ["a", "b"], ["sunny", "no"]),
    "spaces and decimal commas": ("a b\n0,5 1,25\n2,5 3,75", ["a", "b"], [0.5, 1.25]),
    "aligned columns and a tab": (
        ' 21.0   6   ?  1\t"old red van" \n 30.5   4  88. 2\t"small car"\n',
        generate_names(5),
        [21, 6, None, 1, "old red van"],
    ),
    "runs of tabs": ("1.5\t2\t3\n2.5\t\t4\t5\n3.5\t6\t7", generate_names(3), [1.5, 2, 3]),
    "comments": ("# Yields of 2024, by plot\n# in kg\na b\n1 2\n3 4", ["a", "b"], [1, 2]),
    "vertical bars": ("a|b\n1,5|x\n2,5|y", ["a", "b"], [1.5, "x"]),
    "recurring first row": (
        "small,2,no\nsmall,4,yes\nlarge,2,no\nlarge,4,yes",
        generate_names(3),
        ["small", 2, "no"],
    ),
    "only words": ("p,x,s\ne,x,y\ne,b,s\np,x,y", generate_names(3), ["p", "x", "s"]),
    "a title and no header": (
        "|test part\n25, Private, ?, <=50K\n38, Local, Peru, >50K\n28, Private, Cuba, >50K",
        generate_names(4),
        [25, "Private", None, "<=50K"],
    ),
    "no header, first row incomplete": ("5,,a\n6,1,b\n7,2,a", generate_names(3), [5, None, "a"]),
    "a name that is also a value": (
        "outlook,play\nsunny,play\nsunny,stay\nrain,play\nrain,stay",
        ["outlook", "play"],
        ["sunny", "play"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_header_and_separator_are_detected(layout):
    text, names, first_row = LAYOUTS[layout]
    sheet = Sheet.read(text.encode())
    assert to_rows(sheet.table())[:2] == [names, first_row]
    assert to_rows(read_table(text.encode(), **sheet.options)) == to_rows(sheet.table())


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(5, 99)), min_size=2, max_size=60),
    st.sampled_from(",;\t |"),
    st.booleans(),
    st.booleans(),
)
def test_to_csv_with_any_header_and_index_loses_no_row(rows, separator, header, index):
    table = pd.DataFrame(rows, columns=["group", "size"]).assign(share=0.25)
    text = table.to_csv(sep=separator, header=header, index=index)
    assert read_table(text.encode()).iloc[:, -3:].to_numpy().tolist() == table.to_numpy().tolist()


def test_names_are_given_to_headerless_file_or_replace_header():
    expected = [["a", "b"], ["red", "yes"], ["green", "no"]]
    assert to_rows(read_table(b"red,yes\ngreen,no", names=["a", "b"])) == expected
    assert to_rows(read_table(b"a,b\nred,yes\ngreen,no", names=["a", "b"])) == expected
    with pytest.warns(UserWarning, match="names in row 1 are replaced"):
        assert to_rows(read_table(b"x,y\n1,2", names=["a", "b"])) == [["a", "b"], [1, 2]]


@pytest.mark.parametrize(
    ("data", "options", "option"),
    [
        (b"sample,400,410,420\ns1,7,8,9\ns2,1,5,2", {}, "header_row"),
        (b"city,region,2020\nUlm,S,5\nBonn,W,7", {}, "header_row"),
        (b"a:b\n1:2", {}, "separator"),
        (b"a,b\n\xff,1", {"encoding": "utf-8"}, "encoding"),
    ],
)
def test_file_level_error_names_its_option(data, options, option):
    with pytest.raises(ReadOptionError, match=f"{option}=") as caught:
        read_table(data, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.option == option
    assert "=" not in error.cause


def test_r_unquoted_na_is_missing_and_quoted_na_is_a_category():
    table = read_table(b'"","thal","y"\n"1","fixed","a"\n"2",NA,"b"\n"3","NA","a"')
    assert to_rows(table[["thal"]])[1:] == [["fixed"], [None], ["NA"]]


def test_marker_of_missing_numbers_is_missing_among_words():
    table = read_table(b"mass,sex,region\n3750,male,EU\nNA,NA,NA\n3800,female,AS")
    assert to_rows(table)[2] == [None, None, "NA"]


def test_orange_types_and_roles_are_used():
    data = b"age\tsex\tlived\nd\td\td\n\t\tclass\nadult\tmale\tno"
    assert to_rows(read_table(data)) == [["age", "sex", "lived"], ["adult", "male", "no"]]
    data = b"y\tsize\tlegs\tx\tnote\nd\tS M L\td\tc\tc\nclass\t\t\t\tmeta\n"
    sheet = Sheet.read(data + b"a\tL\t4\t1\t7\nb\tS\t2\t~\t7\n")
    table = sheet.for_learning()
    assert to_rows(table) == [["size", "legs", "x", "y"], ["L", 4, 1, "a"], ["S", 2, None, "b"]]
    assert table["size"].cat.categories.tolist() == ["S", "L"]
    assert table["legs"].dtype == "category"
    assert "'note'" in sheet.learning_notes()[0]


def test_letters_that_resemble_orange_declarations_are_data():
    assert len(read_table(b"x,y\nc,d\nm,c\nd,d\n")) == 3


ARFF = r"""% A comment, with 'a quote
@RELATION 'two words'

@attribute 'leaf size' {small, 'very large', '?'}  % in this order
@ATTRIBUTE	mass	REAL
@attribute "when" date "dd/MM/yyyy HH:mm"
@attribute note string
@attribute y{yes,no}
@data
'very large', 1.5, "02/01/2024 08:30", 'it\'s 5%, or so', no
% between rows
?,?,?,?,yes
'?' 2 ? NA no
{1 3, 4 no}
{}
"""


def test_arff_is_read_as_weka_reads_it():
    table = read_table(ARFF.encode())
    assert to_rows(table) == [
        ["leaf size", "mass", "when", "note", "y"],
        ["very large", 1.5, pd.Timestamp(2024, 1, 2, 8, 30), "it's 5%, or so", "no"],
        [None, None, None, None, "yes"],
        ["?", 2, None, "NA", "no"],
        ["small", 3, None, None, "no"],
        ["small", 0, None, None, "yes"],
    ]
    assert table["y"].cat.categories.tolist() == ["yes", "no"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("small,1,?,?", "Line 16"),
        ("{9 1}", "Line 16"),
        ("{1 3, 4 no} {0.5}", "Line 16"),
        ("huge,1,?,?,no", "'leaf size' holds 'huge'"),
        ("small,one,?,?,no", "'mass' holds 'one'"),
    ],
)
def test_invalid_arff_row_is_rejected(row, message):
    with pytest.raises(ValueError, match=message):
        read_table((ARFF + row).encode())


def create_formula_workbook(cached_value=b"<v></v>"):
    book, original, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for sheet, cell in ((book.active, "=A2*2"), (book.create_sheet("plain"), 9)):
        sheet.append(["x", "double"])
        sheet.append([3, cell])
    book.save(original)
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(edited, "w") as archive:
        for name in source.namelist():
            xml = source.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            archive.writestr(name, xml.replace(b"<v></v>", cached_value))
    return edited.getvalue()


@pytest.mark.parametrize("cached_value", [b"", b"<v/>", b"<v></v>", b"<v>0</v>"])
def test_uncalculated_formula_is_rejected_only_in_the_sheet_that_is_read(cached_value):
    data = create_formula_workbook(cached_value)
    with pytest.raises(ValueError, match="Cell B2 of worksheet 'Sheet'"):
        read_table(data)
    assert read_table(data, sheet="plain")["double"].tolist() == [9]


def test_calculated_formula_gives_its_value():
    assert read_table(create_formula_workbook(b"<v>6</v>"), sheet="Sheet")["double"].tolist() == [6]


@pytest.fixture
def public(reference):
    return reference.parent / "public"


def test_weka_samples(public):
    weather = read_table(public / "weather.nominal.arff", target="play")
    assert weather["outlook"].cat.categories.tolist() == ["sunny", "overcast", "rainy"]
    assert dtviz.J48Classifier().fit(weather.iloc[:, :-1], weather["play"]).get_n_leaves() == 5
    cpu = read_table(public / "cpu.arff")
    assert len(cpu) == 209
    assert cpu.iloc[0, :7].tolist() == [125, 256, 6000, 256, 16, 128, 198]
    assert len(cpu.select_dtypes("number").columns) == 7


def test_orange_zoo(public):
    zoo = Sheet.read(public / "zoo.tab").for_learning()
    assert (len(zoo), zoo.columns[-1], zoo["legs"].dtype) == (101, "type", "category")
    assert "name" not in zoo


def test_headerless_lenses(public):
    table = read_table(public / "lenses.txt")
    assert len(table) == 24
    assert dtviz.ID3Classifier().fit(table.iloc[:, :-1], table.iloc[:, -1]).get_n_leaves() == 9


def test_r_carseats(public):
    with pytest.warns(UserWarning, match="Left out 'column 1'"):
        assert read_table(public / "Carseats.csv", target="Sales").shape == (400, 11)


def test_orange_prefixes_declare_types_and_roles():
    data = b"cD#grade,D#legs,C#mass,mS#note,i#x,T#1,C#\n1,4,2.5,a,7,5,no\n2,2,3.5,a,7,6,no\n"
    sheet = Sheet.read(data)
    assert list(sheet.columns) == ["grade", "legs", "mass", "note", "x", "T#1", "C#"]
    table = sheet.for_learning()
    assert list(table) == ["legs", "mass", "T#1", "C#", "grade"]
    assert list(table.select_dtypes("category")) == ["legs", "C#", "grade"]


def test_arff_comment_may_wrap_without_percent_sign():
    assert len(read_table(f"% A comment that\nwraps, twice\n{ARFF}".encode())) == 5


@pytest.mark.parametrize("space", ["\u3000", "\u00a0", " \u3000"])
def test_any_white_space_separates_cells(space):
    text = "色泽 根蒂 好瓜\n青绿 蜷缩 是\n乌黑 硬挺 否".replace(" ", space)
    assert to_rows(read_table(text.encode()))[:2] == [
        ["色泽", "根蒂", "好瓜"],
        ["青绿", "蜷缩", "是"],
    ]


@pytest.mark.parametrize("row_count", [30, 60_000])
def test_dropped_row_leaves_no_unused_category(row_count):
    data = b"color,ripe\n" + b"green,yes\n" * row_count + b"color,ripe\n" + b"dark ,no\ndark,?\n"
    with pytest.warns(UserWarning, match="repeat the header"):
        table = read_table(data)
    assert table["color"].value_counts().to_dict() == {"green": row_count, "dark": 2}
    assert table["ripe"].cat.categories.tolist() == ["no", "yes"]


def test_header_may_end_in_a_separator_that_the_rows_lack():
    table = read_table(b'"id","diagnosis","radius",\n842302,M,0.10\n842517,B,0.25\n')
    assert to_rows(table)[:2] == [["id", "diagnosis", "radius"], [842302, "M", 0.1]]


def test_booleans_may_differ_in_case():
    table = read_table(b"x,y\n" + b"TRUE,1\nTrue,2\nfalse,3\n" * 9)
    assert table["x"].tolist() == [True, True, False] * 9
