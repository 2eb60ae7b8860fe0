import io
import zipfile

import openpyxl


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(rows, merged=(), formats=()):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Figures"
    for row in rows:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    return saved(book)
