"""The share of each file's words that survive reading, against a plain extraction of its text.

python benchmarks/reading.py FOLDER... [--all]   (without --all, only files under 97% are listed)
"""

import argparse
import io
import re
import zipfile
from pathlib import Path

import pypdfium2

from citewise.core.errors import UnreadableFileError
from citewise.documents.chunking import chunk
from citewise.documents.decoding import decode
from citewise.documents.formats.html import parse
from citewise.documents.lost_words import tokens_in
from citewise.documents.readers import read_document
from citewise.language.sizes import estimate_tokens
from citewise.sources.folders import list_files

ENOUGH = 0.97
CONTENT = re.compile(r"word/document|slides/slide|sharedStrings|content\.xml|\.x?html$")


def plain_text(file: Path, data: bytes) -> str:
    if file.suffix == ".pdf":
        texts = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data))
        return "\n".join(texts).replace("\ufffe", "").replace("\x02", "")  # Hyphens at line ends.
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [archive.read(name) for name in archive.namelist() if CONTENT.search(name)]
        spaced = (re.sub(rb"</(?:\w+:)?(?:p|si|h\d?|td|li)>", b" ", part) for part in parts)
        return " ".join(re.sub(rb"<[^>]*>", b"", part).decode("utf-8") for part in spaced)
    return parse(data).get_text(" ") if ".htm" in file.suffix else decode(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    files = [file for folder in arguments.folders for file in list_files(folder).files]
    silent = 0
    for file in files:
        data = file.read_bytes()
        try:
            document = read_document(file.name, data)
            words = tokens_in(plain_text(file, data))
        except UnreadableFileError as error:
            print(f"     -  {file.name}: {error}")
            continue
        passages = list(chunk(document, estimate_tokens, 160))
        texts = [document.title, *(" ".join([*each.headings, each.text]) for each in passages)]
        kept = set(tokens_in(" ".join(texts)))
        share = sum(word in kept for word in words) / len(words) if words else 1
        silent += share < ENOUGH and not document.warnings
        if arguments.all or share < ENOUGH or document.warnings:
            print(f"{share:6.1%}  {file.name}  {'; '.join(map(str, document.warnings))}")
            print("        lost:", *list(dict.fromkeys(w for w in words if w not in kept))[:30])
    print(f"{len(files)} files; {silent} under {ENOUGH:.0%} with no warning")


if __name__ == "__main__":
    main()
