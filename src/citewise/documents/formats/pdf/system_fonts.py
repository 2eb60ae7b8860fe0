"""Keep the machine's fonts from the PDF parser, so that a file reads the same everywhere.

For a font that a PDF names and does not embed, PDFium substitutes one of the machine's. liteparse
then looks characters up in the substitute, which turns 1290 into 1-50. Pages are drawn by
pypdfium2's separate copy of PDFium, which keeps the machine's fonts.
"""

import ctypes
from functools import cache
from pathlib import Path

import liteparse
from pypdfium2 import raw

# With no callbacks, it offers no font. PDFium keeps its address, so it has to stay alive.
_NO_FONTS = raw.FPDF_SYSFONTINFO(version=1)


@cache
def hide_from_the_parser() -> None:
    """If a build of liteparse keeps PDFium elsewhere, each page's digits are still checked."""
    for file in Path(liteparse.__file__).parent.glob("*pdfium.*"):
        pdfium = ctypes.CDLL(str(file))
        pdfium.FPDF_InitLibrary()
        pdfium.FPDF_SetSystemFontInfo(ctypes.byref(_NO_FONTS))
