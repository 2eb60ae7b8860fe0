"""Photographs and scans of pages."""

import io

from PIL import Image, ImageOps

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.document import Block, Document, Part
from citewise.documents.figures import MAX_PIXELS, too_large
from citewise.documents.formats import ocr
from citewise.documents.grids.tables import GridRow, tables_in


def read(data: bytes) -> Document:
    if not ocr.is_installed():
        raise UnreadableFileError(notice("file_picture").then(ocr.HOW_TO_INSTALL))
    parts: list[Part] = []
    with Image.open(io.BytesIO(data)) as image:
        if image.width * image.height > MAX_PIXELS:
            raise UnreadableFileError(too_large(""))
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        for index in range(pages):
            beat(index / pages)
            image.seek(index)
            upright = io.BytesIO()
            ImageOps.exif_transpose(image).convert("RGBA").save(upright, "PNG", compress_level=1)
            page = index + 1 if pages > 1 else None
            for found, _ in ocr.read_picture(upright.getvalue()):
                if isinstance(found, str):
                    parts.append(Block(found, page))
                else:
                    parts += tables_in([GridRow(row, page) for row in found])
    return Document(parts)
