"""Files as the readers take them, and tables as a spreadsheet saves them."""

import csv
import io
import re
import zipfile
from datetime import datetime
from html import escape

import openpyxl

from canary.common.files.intake import FileOptions
from canary.common.files.table import find_header, no_header, read_table
from canary.common.files.unpack import Document
from canary.prices.files.reader import PriceFile


def document(content, name="f.csv"):
    return Document.of(name, content.encode() if isinstance(content, str) else content)


def dated_table(content):
    file = document(content)
    if not (header := find_header(file, lambda keys: "date" in keys)):
        raise no_header(file, "a date")
    return read_table(header)


def read_prices(name, content, **options):
    return PriceFile(document(content, name), FileOptions(**options))


def _typed_rows(text):
    """As a spreadsheet opens a CSV file: numbers, per cents and dates become values."""

    def typed(cell):
        if re.fullmatch(r"-?[\d,]+(\.\d+)?%?", cell):
            return float(cell.strip("%").replace(",", "")) / (100 if "%" in cell else 1)
        if re.fullmatch(r"\d{4}-\d\d-\d\d(,? \d\d:\d\d:\d\d)?", cell):
            return datetime.fromisoformat(cell.replace(",", ""))
        return cell or None

    return [list(map(typed, row)) for row in csv.reader(io.StringIO(text))]


def xlsx(**sheets):
    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in _typed_rows(text):
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def ods(**sheets):
    def cell(value):
        if isinstance(value, float):
            typed = f'office:value-type="float" office:value="{value}"'
        elif isinstance(value, datetime):
            typed = f'office:value-type="date" office:date-value="{value.isoformat()}"'
        else:
            typed = value and f'office:value-type="string" office:string-value="{escape(value)}"'
        return f"<table:table-cell {typed or ''}></table:table-cell>"

    def table(title, text):
        rows = ("".join(map(cell, row)) for row in _typed_rows(text))
        body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        return f'<table:table table:name="{title}">{body}</table:table>'

    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        tables = "".join(map(table, sheets, sheets.values()))
        archive.writestr("content.xml", f"<office:spreadsheet>{tables}</office:spreadsheet>")
    return saved.getvalue()


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
