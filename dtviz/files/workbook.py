"""The cells of an xlsx file."""

import io
import re
import zlib
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dtviz.files.layout import RawTable
from dtviz.files.options import HEAD_ROW_COUNT, LIMITS, ReadOptionError
from dtviz.i18n import gettext
from dtviz.rendering.choices import suggest_choice
from dtviz.rendering.formatting import format_value

#: The first bytes of an xlsx file, and of an old xls file or one with a password.
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb' r="([A-Z]+)\d+"[^>]*+(?<!/)>')
# A formula cell's address, its other attributes and its cached value.
_FORMULA = re.compile(rb' r="(\w+)"([^>]*+)>\s*<f\b[^>]*+>(?:[^<]*+</f>)?\s*(?:<v>([^<]*))?')


def read_workbook(data: bytes, table: RawTable) -> None:
    """Fill `table` from the chosen worksheet, or else the first visible one that holds a table."""
    name = table.options.sheet
    try:
        has_merges, uncached_cells = _inspect_archive(ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        metadata = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = table.worksheets = tuple(sheet.name for sheet in metadata)
        if name is not None and name not in names:
            cause = gettext("There is no worksheet {name!r}.").format(name=name)
            raise ReadOptionError("sheet", f"{cause} {suggest_choice(name, names)}", *names[:1])
        visible = [sheet.name for sheet in metadata if sheet.visible == SheetVisibleEnum.Visible]
        chosen = [name] if name else visible
        sheets = (book.get_sheet_by_name(each, load_merged_cells=has_merges) for each in chosen)
        tables = (s for s in sheets if min(s.height, s.width) > 1 or s.name in uncached_cells)
        sheet, other = next(tables, None), next(tables, None)
    except CalamineError, BadZipFile, zlib.error, KeyError, RuntimeError, ElementTree.ParseError:
        message = gettext("The file is damaged, encrypted, xls or zip: save it as xlsx or CSV.")
        raise ValueError(message) from None
    if sheet is None:
        cause = gettext("The worksheet has no table. One needs two rows and two columns.")
        raise ReadOptionError("sheet", cause, *names)
    if address := uncached_cells.get(sheet.name):
        cause = gettext("Cell {cell} of worksheet {name!r} has a formula with no saved value.")
        advice = gettext("Open the file in a spreadsheet, recalculate it and save it again.")
        raise ValueError(f"{cause.format(cell=address, name=sheet.name)} {advice}")

    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:  # A cell merged downwards is in each of its rows.
            row[column : column + 1] = rows[top][column : column + 1]
    head = rows[: HEAD_ROW_COUNT + (table.options.header_row or 0)]
    skipped = table.set_header([[format_value(cell).strip() for cell in row] for row in head])
    cells = np.array(rows, object)
    cells[(cells == "") | (cells == "?")] = np.nan
    table.cells = pd.DataFrame(cells, range(1, len(rows) + 1), dtype="O")[skipped:].infer_objects()
    table.used_options["sheet"] = sheet.name
    if other:
        message = gettext("Read {name!r}. Another worksheet may hold a table too: sheet={other!r}.")
        table.warnings.append(message.format(name=sheet.name, other=other.name))


def _inspect_archive(archive: ZipFile) -> tuple[bool, dict[str, str]]:
    """Check the size. Return whether cells are merged, and each sheet's first uncached formula."""
    LIMITS.check_file_size(sum(p.file_size for p in archive.filelist), LIMITS.max_xml_megabytes)
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): re.sub("^/?(xl/)?", "xl/", link.attrib["Target"]) for link in links}
    # XlsxWriter stores 0 for a formula that it cannot calculate, and asks for a recalculation.
    is_stale = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    has_merged_cells, uncached_cells = False, dict[str, str]()
    for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
        link_ids = [value for key, value in sheet.items() if key.endswith("}id") and value]
        xml = b"".join(archive.read(paths[link_id]) for link_id in link_ids)
        _check_extent(xml)
        has_merged_cells |= b"mergeCell " in xml
        for address, attributes, value in _FORMULA.findall(xml) if b"<f" in xml else ():
            if (not value and b't="str"' not in attributes) or (is_stale and value == b"0"):
                uncached_cells.setdefault(sheet.attrib["name"], address.decode())
    return has_merged_cells, uncached_cells


def _check_extent(xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one distant cell could fill the memory."""
    last_value = max(xml.rfind(b"v></"), xml.rfind(b"is></"))
    last_row = re.compile(rb"\d+").search(xml, xml.rfind(b' r="', 0, last_value))
    if last_row and (columns := set(_FILLED_CELL.findall(xml))):
        letters = max(columns, key=lambda column: (len(column), column))  # In base 26, A is 1.
        width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
        LIMITS.check_shape(int(last_row[0]) - 1, width)
