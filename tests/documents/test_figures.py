import base64
import io
import json

import docx
import pptx
import pytest
from PIL import Image

from citewise import Settings
from citewise.documents import figures
from citewise.documents.document import Figure
from citewise.documents.formats import ocr
from citewise.documents.readers import read_document
from tests.support.disk import files_holding
from tests.support.fakes import STRONG, asking, fake_library
from tests.support.loopback import serving
from tests.support.office import saved
from tests.support.paths import write
from tests.support.pdfs import pdf, picture_of, png
from tests.support.provider import stream

PICTURE = png(["", ""])
EMBEDDED = f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"
CAPTION = "Figure 1. The rudder's wiring"
MARKDOWN = f"# Boat\n\nThe tiller turns it.\n\n![]({EMBEDDED})\n\n{CAPTION}"


def figures_in(name, data):
    return [part for part in read_document(name, data).parts if isinstance(part, Figure)]


def word():
    document = docx.Document()
    document.add_picture(io.BytesIO(PICTURE))
    document.add_paragraph(CAPTION)
    return saved(document)


def slides(count=1, caption=CAPTION):
    deck = pptx.Presentation()
    for _ in range(count):
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        shapes.add_picture(io.BytesIO(PICTURE), 0, 0, 900_000)
        shapes.add_textbox(0, 950_000, 900_000, 90_000).text = caption
    return saved(deck)


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", word()),
        ("a.pptx", slides()),
        ("a.md", MARKDOWN.encode()),
        (
            "a.html",
            f"<figure><img src='{EMBEDDED}'><figcaption>{CAPTION}</figcaption></figure>".encode(),
        ),
        ("a.pdf", pdf(["The tiller turns it.", picture_of(["Pulley", ""]), CAPTION])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_figure_is_kept_with_its_caption(without_ocr, name, data):
    [found] = figures_in(name, data)
    assert (found.text, found.number) == (CAPTION, 1)
    assert Image.open(io.BytesIO(found.picture)).width > 400


def test_a_picture_on_every_slide_is_decoration(without_ocr):
    assert figures_in("a.pptx", slides(3, "Welcome aboard")) == []


def test_an_address_is_never_followed(tmp_path):
    (tmp_path / "private.png").write_bytes(PICTURE)
    requests = []
    with serving(requests.append) as url:
        text = (
            f"![The rudder from astern]({url}/a.png)\n\n![The rudder from "
            f"above]({tmp_path.as_posix()}/private.png)"
        )
        parts = read_document("a.md", text.encode()).parts
    found = [(getattr(each, "picture", b""), "rudder" in each.text) for each in parts]
    assert found == [(b"", True)] * 2
    assert requests == []


@pytest.mark.parametrize("name", ["a.md", "a.pdf"])
def test_a_huge_picture_is_named_and_never_decoded(without_ocr, monkeypatch, name):
    data = MARKDOWN.encode() if name == "a.md" else pdf(["A rudder.", picture_of(["", ""])])
    monkeypatch.setattr(figures, "MAX_PIXELS", 1000)
    monkeypatch.setattr("citewise.documents.formats.pdf.drawn_figures.MAX_PIXELS", 1000)
    monkeypatch.setattr(Image.Image, "load", None)
    document = read_document(name, data)
    assert "was passed over" in document.warnings[0].text()
    assert not any(getattr(part, "picture", b"") for part in document.parts)


@pytest.mark.real
def test_a_pictures_words_are_read_by_ocr():
    embedded = base64.b64encode(png(["Bilge pump fuse"])).decode()
    [found] = figures_in("a.md", f"![](data:image/png;base64,{embedded})".encode())
    assert "Bilge pump fuse" in found.text


def test_a_picture_is_cited_exported_and_erased_with_its_document(tmp_path):
    with asking(tmp_path, {"boat.md": MARKDOWN}) as ask:
        [cited] = ask("How is the rudder wired?", {"wiring": STRONG}).citations
        assert [(each.picture, each.text) for each in cited.figures] == [(1, CAPTION)]
        ask.library.export(tmp_path / "all.zip")
        ask.library.restore(tmp_path / "all.zip", collection="copy")
        store = ask.library.store("copy")
        assert store.pictures.get(store.catalogue.entries()[0], 1) == PICTURE
        assert files_holding(tmp_path / "home", EMBEDDED[60:100])
        for collection in (None, "copy"):
            ask.library.remove("boat.md", collection=collection)
        assert not files_holding(tmp_path / "home", EMBEDDED[60:100])


@pytest.mark.parametrize("is_on", [False, True])
def test_a_description_is_searched_and_never_quoted(docs, is_on):
    def seeing(request):
        requests.append(json.loads(request.body()))
        stream(request, [{"content": "Two green pulleys on a brass bracket."}])

    write(docs / "boat.md", MARKDOWN)
    requests = []
    with (
        serving(seeing) as url,
        fake_library(Settings(model="m", openai_base_url=url, describe_pictures=is_on)) as library,
    ):
        library.ingest(docs)
        found = [hit.passage for hit in library.scope().hits("brass bracket", 5) if hit.keywords]
    assert (len(requests), len(found)) == (is_on, is_on)
    for passage in found:
        assert "pulleys" not in passage.text
        assert "pulleys" in passage.location(passage.text)["figures"][0]["description"]
