"""Meeting transcripts and subtitles: what each speaker said, and when."""

import html
import io
from itertools import groupby

import webvtt

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Part
from citewise.language.language import without_wrap_spaces

_LONGEST_PARAGRAPH = 400  # After this, the next sentence gets a time of its own.
_LONGEST_PAUSE = 10  # Seconds.


def read(data: bytes) -> Document:
    text = decode(data).strip()
    try:
        cues = webvtt.from_buffer(io.StringIO(text), "vtt" if text.startswith("WEBVTT") else "srt")
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError):
        raise UnreadableFileError(
            notice("file_damaged", "it has no timed lines").then(notice("export_again"))
        ) from None
    parts: list[Part] = []
    for speaker, own in groupby(cues.captions, lambda cue: cue.voice):
        said, last, ended = list[str](), list[str](), 0
        for cue in own:
            # Rolling captions repeat the line before.
            lines = html.unescape(cue.text).split("\n")
            words, last = " ".join(line for line in lines if line not in last[-1:]), lines
            has_paused, ended = cue.start_in_seconds - ended > _LONGEST_PAUSE, cue.end_in_seconds
            if not said or has_paused or _is_finished(said[-1]):
                said.append(f"({cue.start.partition('.')[0]}) {speaker + ':' if speaker else ''}")
            said[-1] = f"{said[-1].rstrip()} {words}"
        parts += (Block(without_wrap_spaces(each)) for each in said)
    return Document(parts)


def _is_finished(text: str) -> bool:
    ends_a_sentence = text.endswith(tuple(".?!。？！"))
    return len(text) > _LONGEST_PARAGRAPH * (1 if ends_a_sentence else 2)
