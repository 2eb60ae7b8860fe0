"""An answer's sources and warnings as Markdown, for programs that show only a message's text."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from citewise.answer import Citation
from citewise.notices import worded
from citewise.text.language import language_of

_RULE = "\n\n---\n\n"
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|]")


def with_footer(
    answer: str, citations: Sequence[Citation], warnings: Sequence[str], question: str
) -> str:
    in_chinese = language_of(question) == "zh"
    lines = [f"- {_source(each)}" for each in citations if each.source != "catalogue"]
    lines += (f"- ⚠ {_as_text(worded(w).zh if in_chinese else w)}" for w in warnings)
    return answer + _RULE + "\n".join(lines) if lines else answer


def without_footer(text: str) -> str:
    answer, rule, footer = text.rpartition(_RULE)
    return answer if rule and footer.startswith(("- [", "- ⚠")) else text


def _source(citation: Citation) -> str:
    heading = "" if citation.heading == citation.sheet else citation.heading
    place = _as_text(" · ".join(filter(None, [citation.place, heading])))
    address = citation.url or (citation.source if citation.kind == "web" else "")
    link = f"[{place}]({quote(address, safe=':/?#&=%+,;@')})" if address else place
    return f"[{citation.n}] {link}"


def _as_text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(words.split()))
