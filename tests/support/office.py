import io
import zipfile
from email.message import EmailMessage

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


def edited(data, old, new):
    """An Office file with these bytes replaced in each of its parts."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def mail(attachments):
    message = EmailMessage()
    message["Subject"] = "Handover"
    message.set_content("See the attached files.")
    for name, content in attachments.items():
        kind = {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(content, filename=name, **kind)
    return message.as_bytes()
