import io

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))


def pdf(*pages, password=None):
    """Each page is a list of paragraphs; one that starts with '# ' or '## ' is a heading."""
    story = []
    for page in pages:
        story += [_paragraph(text) for text in page] or [Spacer(1, 1)]
        story.append(PageBreak())
    file = io.BytesIO()
    SimpleDocTemplate(file, encrypt=password, invariant=True).build(story[:-1])
    return file.getvalue()


def _paragraph(text):
    size = 22 if text.startswith("# ") else 16 if text.startswith("## ") else 10
    font = {} if text.isascii() else {"fontName": "STSong-Light", "wordWrap": "CJK"}
    style = ParagraphStyle("style", fontSize=size, leading=size * 1.2, spaceAfter=18, **font)
    return Paragraph(text.lstrip("# "), style)
