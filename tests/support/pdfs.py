import io

from PIL import Image, ImageDraw, ImageFont
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))


def pdf(*pages, password=None):
    """Each page is a list of paragraphs; one that starts with '# ' or '## ' is a heading."""
    story = []
    for page in pages:
        story += [_paragraph(part) if isinstance(part, str) else part for part in page] or [
            Spacer(1, 1)
        ]
        story.append(PageBreak())
    file = io.BytesIO()
    SimpleDocTemplate(file, encrypt=password, invariant=True).build(story[:-1])
    return file.getvalue()


def _paragraph(text):
    size = 22 if text.startswith("# ") else 16 if text.startswith("## ") else 10
    font = {} if max(text) < "\u0100" else {"fontName": "STSong-Light", "wordWrap": "CJK"}
    style = ParagraphStyle("style", fontSize=size, leading=size * 1.2, spaceAfter=18, **font)
    return Paragraph(text.lstrip("# "), style)


def table(rows, ruled, spans=()):
    grid = [("GRID", (0, 0), (-1, -1), 0.5, "black")] if ruled else []
    style = [*grid, ("ALIGN", (1, 0), (-1, -1), "RIGHT"), *(("SPAN", *span) for span in spans)]
    return platypus.Table(rows, colWidths=85, style=style)


def drawn(*pages):
    """Each page is a list of (left, top, text)."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    for page in pages:
        for left, top, text in page:
            canvas.setFont("Helvetica" if text.isascii() else "STSong-Light", 10)
            canvas.drawString(left, 842 - top, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def png(lines):
    image, file = Image.new("RGB", (900, 80 + 50 * len(lines)), "white"), io.BytesIO()
    for n, line in enumerate(lines):
        ImageDraw.Draw(image).text((40, 40 + 50 * n), line, "black", ImageFont.load_default(32))
    image.save(file, "PNG")
    return file.getvalue()


def picture_of(lines):
    return platypus.Image(io.BytesIO(png(lines)), 430, 40 + 25 * len(lines))
