"""Keys and tokens never reach the index. Those here are random, and open nothing."""

import base64
import io
import json
import random
import string
import textwrap

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewise.documents.chunking import chunk
from citewise.documents.document import Figure
from citewise.documents.readers import read_document
from citewise.documents.secret_patterns import secret_spans
from citewise.language.sizes import estimate_tokens
from citewise.library.source_panel import Cited
from tests.support.disk import files_holding
from tests.support.fakes import fake_library
from tests.support.paths import write
from tests.support.pdfs import pdf, png

pytestmark = pytest.mark.slow

CHANCE = random.Random(4)
BODY = textwrap.wrap(base64.b64encode(CHANCE.randbytes(1690)).decode(), 64)


def key(kind="RSA PRIVATE KEY", headers=()):
    return [f"-----BEGIN {kind}-----", *headers, *BODY, f"-----END {kind}-----"]


def letters(count, alphabet=string.ascii_letters + string.digits):
    return "".join(CHANCE.choices(alphabet, k=count))


def as_word(lines):
    document, output = docx.Document(), io.BytesIO()
    for line in lines:
        document.add_paragraph(line)
    document.save(output)
    return output.getvalue()


def as_text(lines):
    return "\n".join(lines).encode()


def indexed(name, data):
    document = read_document(name, data)
    pieces = chunk(document, estimate_tokens, 126)
    texts = [document.title, *(f"{' '.join(p.headings)} {p.text}" for p in pieces)]
    return "\n".join(texts), " ".join(map(str, document.warnings))


FILES = {
    "plain.md": as_text,
    "notes.txt": as_text,
    "settings.py": as_text,
    "fenced.md": lambda lines: as_text([lines[0], "", "```", *lines[1:-2], "```", "", lines[-1]]),
    "quoted.md": lambda lines: as_text(f"> {line}" for line in lines),
    "app.log": lambda lines: as_text(f"2026-01-02 10:00:01 INFO {line}" for line in lines),
    "account.json": lambda lines: json.dumps({"value": "\n".join(lines)}).encode(),
    "one-column.csv": as_text,
    "page.html": lambda lines: "<br>".join(lines).encode(),
    "mail.eml": lambda lines: as_text(["Subject: Access", "", *lines]),
    "runbook.docx": as_word,
    "runbook.pdf": lambda lines: pdf(lines[:20], list(filter(None, lines[20:]))),
}


@pytest.mark.parametrize("name", FILES)
def test_a_private_key_is_blanked_in_every_format(name):
    text, warnings = indexed(name, FILES[name](["Log in with this:", *key(), "", "Then reboot."]))
    assert [line for line in BODY if line[:14] in text] == []
    assert ("Log in with this" in text, "Then reboot" in text) == (True, True)
    assert "blanked out" in warnings


@pytest.mark.parametrize(
    "lines",
    [
        key("OPENSSH PRIVATE KEY"),
        key("PRIVATE KEY")[:-1],
        key(headers=["Proc-Type: 4,ENCRYPTED", f"DEK-Info: AES-128-CBC,{'3F' * 16}", ""]),
        key("PGP PRIVATE KEY BLOCK", ["Version: GnuPG v2", ""]),
        [line.replace("-----", "—") for line in key()],
        ["PuTTY-User-Key-File-3: ssh-rsa", "Private-Lines: 36", *BODY, "Private-MAC: 00"],
    ],
)
def test_every_kind_of_private_key(lines):
    text, _ = indexed("a.md", as_text([*lines, "", "Then reboot."]))
    assert [line for line in BODY if line[:14] in text] == []
    assert "Then reboot." in text


TOKENS = [
    f"ghp_{letters(36)}",
    f"sk-proj-{letters(48)}",
    f"sk-{letters(32, '0123456789abcdef')}",
    f"AKIA{letters(16, string.ascii_uppercase)}",
    f"xoxb-{letters(12, string.digits)}-{letters(24)}",
    f"hf_{letters(34)}",
    f"aws_secret_access_key = {letters(40)}",
]


@given(
    st.sampled_from(TOKENS),
    st.sampled_from(
        [
            "Use {} now.",
            "令牌是{}，请保密。",
            "# {}\n\nText.",
            "| a | b |\n|-|-|\n| 1 | {} |",
            "`{}`",
        ]
    ),
)
def test_a_token_is_blanked_wherever_it_stands(token, place):
    text, warnings = indexed("a.md", place.format(token).encode())
    assert (token[-14:] in text, "blanked out" in warnings) == (False, True)


@pytest.mark.parametrize(
    "words",
    [
        "It begins with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
        f"Set OPENAI_API_KEY=sk-{'x' * 40} and password: changeme123.",
        f"See task-{letters(32, '0123456789abcdef')} for more.",
        "\n".join(key("CERTIFICATE")[:3]),
    ],
)
def test_a_manuals_examples_stay(words):
    text, warnings = indexed("a.md", words.encode())
    assert (words in text, warnings) == (True, "")


def test_neither_the_index_nor_the_original_gives_it_out(docs, home):
    write(docs / "runbook.pdf", FILES["runbook.pdf"](["Log in with this:", *key()]))
    with fake_library() as library:
        [warning] = library.ingest(docs).warnings
        [document] = library.documents()
        cited = Cited(document=document.id, revision=document.revision, position=0)
        source = library.viewer.open(library.store(), cited)
    assert (warning.source, files_holding(home, BODY[3][:20])) == ("runbook.pdf", [])
    assert (source.state, source.image, source.has_original) == ("same", None, False)


@pytest.mark.parametrize(
    "words",
    [
        "Set the token to xoxb-your-bot-token or xoxp-YOUR-USER-TOKEN-HERE.",
        "Use sk-ant-your-api-key-goes-here, or glpat-replaceWithYourOwnToken.",
        "Try sk-proj-your-openai-api-key-goes-here or xoxb-1234-5678-abcdefg.",
        "AWS shows AKIAIOSFODNN7EXAMPLE.",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "Book it to ASIAPACIFICSALES2024 or ASIAREGIONALTARGETS2.",
        "Post to https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX",
        "The file opens with BEGIN PRIVATE KEY. Keep /usr/local/share/applications/vault/keys "
        "closed, renew it yearly, and copy it to /var/lib/Backup2031/Certificates/current too.",
        f"After BEGIN PRIVATE KEY, check that its hash is {letters(64, '0123456789abcdef')}.",
        "\n".join(["Not BEGIN PRIVATE KEY, but:", *key("CERTIFICATE")[:3]]),
    ],
)
def test_placeholders_and_prose_about_keys_stay(words):
    text, warnings = indexed("a.md", words.encode())
    assert (words in text, warnings) == (True, "")


def test_no_random_token_is_taken_for_a_placeholder():
    chance, capitals = random.Random(1), string.ascii_uppercase + "234567"
    tokens = [f"AKIA{''.join(chance.choices(capitals, k=16))}" for _ in range(2000)]
    tokens += (
        f"glpat-{base64.urlsafe_b64encode(chance.randbytes(15)).decode()}" for _ in range(2000)
    )
    assert [token for token in tokens if not secret_spans(token)] == []


def test_words_between_two_keys_lines_are_kept():
    lines = [*key()[:3], "", "Continued on the next page.", "", *key()[3:]]
    text, _ = indexed("a.md", as_text(lines))
    assert ([line for line in BODY if line[:14] in text], "Continued on" in text) == ([], True)


def test_a_secret_costs_only_the_pictures_of_its_section():
    def picture(words):
        return f"![{words}](data:image/png;base64,{base64.b64encode(png([words])).decode()})"

    text = f"# Keys\n\n{TOKENS[0]}\n\n{picture('The key')}\n\n# Wiring\n\n{picture('The plug')}"
    figures = [p for p in read_document("a.md", text.encode()).parts if isinstance(p, Figure)]
    assert [bool(figure.picture) for figure in figures] == [False, True]
