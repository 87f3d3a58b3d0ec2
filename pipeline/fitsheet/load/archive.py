"""What must be known of a zipped workbook that calamine does not tell: its size, and which
formulas have no saved result, since it reads those as blanks."""

import io
import re
import zipfile
import zlib
from xml.etree import ElementTree

from fitsheet import limits
from fitsheet.errors import DataError

Places = dict[str, list[tuple[int, int]]]  # Sheet -> zero-based (row, column).

_XLSX_FORMULA = re.compile(rb"(?:</f>|<f\b[^>]*/>)(?:<v\s*/>|<v></v>)?</c>")
_ODS_FORMULA = re.compile(rb"<table:table-cell(?![^>]*value-type)[^>]*table:formula=")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def inspect_archive(content: bytes) -> tuple[str, Places]:
    """Refuse a workbook that unpacks too far. Return its format and its uncalculated cells."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
                raise DataError(
                    f"The workbook unpacks to more than {limits.UNPACKED_BYTES >> 20:,} MiB.",
                    "Save the table as CSV.",
                )
            if "content.xml" in archive.namelist():
                xml = archive.read("content.xml")
                bare = b"table:formula" in xml and _ODS_FORMULA.search(xml)
                return "ods", _ods_formulas(xml) if bare else {}
            sheets = [name for name in archive.namelist() if re.search(r"sheets/[^/]+\.xml$", name)]
            found = [_inspect_sheet(archive.read(name)) for name in sheets]
        return "xlsx", _xlsx_formulas(content) if any(found) else {}
    except (
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        RuntimeError,
        EOFError,
        KeyError,
    ):
        raise DataError("The workbook is damaged or incomplete.", "Export it again.") from None


def _inspect_sheet(xml: bytes) -> bool:
    """Refuse a sheet whose cells lie too far apart, and say if it has an uncalculated formula."""
    last = re.search(rb' r="[A-Z]+(\d+)"', xml[max(xml.rfind(b"<c ", 0, xml.rfind(b"</c>")), 0) :])
    rows = int(last[1]) if last else 0
    if rows * 16_384 > limits.SHEET_CELLS:
        far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
        widest = max(far, key=lambda name: (len(name), name), default=b"Z")
        columns = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(widest)))
        if rows * columns > limits.SHEET_CELLS:
            raise DataError(
                f"A sheet reaches row {rows:,} and column {widest.decode()}, which is more than "
                f"{limits.SHEET_CELLS:,} cells.",
                "Delete stray cells far from the table.",
            )
    return b"<f" in xml and bool(_XLSX_FORMULA.search(xml))


def _xlsx_formulas(content: bytes) -> Places:
    from openpyxl import load_workbook

    formulas, results = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=saved)
        for saved in (False, True)
    )
    return {
        sheet.title: [
            (cell.row - 1, cell.column - 1)
            for row, saved in zip(sheet.rows, results[sheet.title].rows, strict=True)
            for cell, result in zip(row, saved, strict=True)
            # A formula whose saved result is empty text has the type "str".
            if cell.data_type == "f" and result.value is None and result.data_type != "str"
        ]
        for sheet in formulas.worksheets
    }


def _ods_formulas(xml: bytes) -> Places:
    places: Places = {}
    for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
        found, row = places.setdefault(table.get(f"{_TABLE}name", ""), []), 0
        for cells in table.iter(f"{_TABLE}table-row"):
            column = 0
            for cell in cells:
                saved = len(cell) or any(key.endswith("value-type") for key in cell.attrib)
                if cell.get(f"{_TABLE}formula") and not saved and row * column < limits.SHEET_CELLS:
                    found.append((row, column))
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row += int(cells.get(f"{_TABLE}number-rows-repeated", 1))
    return places
