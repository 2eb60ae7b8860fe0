"""Keep the pictures that tell a reader something, at a size for a screen."""

import base64
import binascii
import io
import warnings
from collections import Counter
from dataclasses import replace
from itertools import count

from PIL import Image, ImageOps

from citewise.core.child import beat
from citewise.core.messages import Notice, notice
from citewise.documents.document import Block, Document, Figure, Part
from citewise.documents.formats import ocr
from citewise.language.labels import opening_label
from citewise.language.language import language_of

MAX_PIXELS = 40_000_000
SMALLEST_SIDE = 64  # Anything smaller is an icon or a rule.

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")  # Others would start another program.
_SHOWN_AS_THEY_ARE = ("PNG", "JPEG", "WEBP")
_MOST_BYTES_UNCHANGED = 300_000
_LONGEST_SIDE = 1200
_FEWEST_REPEATS = 3  # Of a logo or a decoration.
_NAMES = {"en": "Picture", "zh": "图片"}
_FILE_NAME_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".emf", ".wmf")


def embedded_picture(address: str) -> bytes:
    kind, _, content = address.partition(",")
    try:
        is_embedded = kind.startswith("data:image/") and kind.endswith(";base64")
        return base64.b64decode(content) if is_embedded else b""
    except (binascii.Error, ValueError):
        return b""


def with_figures(document: Document) -> Document:
    """Each figure gets its caption and its number. Icons, logos and decoration go."""
    figures = [part for part in document.parts if isinstance(part, Figure)]
    if not figures:
        return document
    repeats = Counter(figure.picture or figure.text for figure in figures)
    sample = " ".join(part.text for part in document.parts[:20] if isinstance(part, Block))
    name, numbers, notes = _NAMES[language_of(sample)], count(1), list[Notice]()
    parts: list[Part] = []
    for part in _with_captions(document.parts):
        if not isinstance(part, Figure):
            parts.append(part)
            continue
        beat()
        has_caption, text = is_caption(part.text), part.text
        if not has_caption and text.lower().endswith(_FILE_NAME_ENDINGS):
            text = ""
        is_decoration = (
            repeats[part.picture or part.text] >= _FEWEST_REPEATS
            or "logo" in part.text.lower().split()
        )
        picture = b"" if is_decoration and not has_caption else _for_a_screen(part, notes)
        # A word or two of alternative text names an icon.
        if picture or has_caption or (not is_decoration and not part.picture and len(text) > 12):
            lines = [
                text if has_caption else f"({name}{text and ': '}{text})",
                *(_words_in(part, picture) or [f"({' · '.join(part.labels)})"] * bool(part.labels)),
            ]
            number = next(numbers) if picture else 0
            parts.append(replace(part, text="\n".join(lines), picture=picture, number=number))
    return replace(document, parts=parts, warnings=[*document.warnings, *dict.fromkeys(notes)])


def is_caption(text: str) -> bool:
    label = opening_label(text)
    is_sentence = "".join(text.split()[2:3]).islower()  # As "Figure 2 shows" is.
    return label is not None and label.kind == "figure" and not is_sentence


def _with_captions(parts: list[Part]) -> list[Part]:
    result: list[Part] = []
    for part in parts:
        above = result[-1] if result else None
        is_bare = isinstance(above, Figure) and not is_caption(above.text)
        if isinstance(above, Figure) and is_bare and type(part) is Block and is_caption(part.text):
            adds_nothing = above.text in part.text or above.text.lower().endswith(
                _FILE_NAME_ENDINGS
            )
            text = part.text if adds_nothing else f"{part.text} ({above.text})"
            result[-1] = replace(above, text=text, areas=above.areas + part.areas)
        else:
            result.append(part)
    return result


def _for_a_screen(figure: Figure, notes: list[Notice]) -> bytes:
    """Empty if it is not kept. Opening a picture reads only its size."""
    where = notice("on_page", figure.page) if figure.page else ""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(figure.picture), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if min(image.size) < SMALLEST_SIDE:
            return b""
        if image.format in _SHOWN_AS_THEY_ARE and len(figure.picture) <= _MOST_BYTES_UNCHANGED:
            return figure.picture
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        return as_jpeg(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        notes.append(too_large(where))
    except (OSError, ValueError, SyntaxError):
        notes += [notice("picture_unread", where)] if figure.picture else []
    return b""


def too_large(where: str | Notice) -> Notice:
    return notice("picture_too_large", where, MAX_PIXELS // 10**6)


def as_jpeg(image: Image.Image) -> bytes:
    paper, file = Image.new("RGBA", image.size, "white"), io.BytesIO()
    Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB").save(
        file, "JPEG", quality=85
    )
    return file.getvalue()


def _words_in(figure: Figure, picture: bytes) -> list[str]:
    if not picture or figure.has_text_layer or not ocr.is_installed():
        return []
    found = (each for each, _ in ocr.read_picture(picture, is_upright=True))
    lines = (each if isinstance(each, str) else " ".join(map(" ".join, each)) for each in found)
    words = " · ".join(lines)
    return [f"(OCR: {words})"] if words else []
