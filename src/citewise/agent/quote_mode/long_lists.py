"""An answer far down a long list, such as one of clauses, would be buried by the items above it."""

from itertools import accumulate

from citewise.agent.evidence.citations import Quote
from citewise.text.sentences import LIST_ITEM
from citewise.text.units import listings, size_of

_MOST_BYTES_ABOVE = 1200


def lead_in_and_item(quote: Quote) -> list[Quote]:
    """The list's lead-in, and the item with the highlight. Any other quotation stays as it is."""
    text = quote.text
    at = text.find(quote.highlight)
    starts = _outer_items(text)
    start = max((each for each in starts if each <= at), default=0)
    if size_of(text[:start]) <= _MOST_BYTES_ABOVE:
        return [quote]
    end = next((each for each in starts if each >= at + len(quote.highlight)), len(text))
    lead_in = Quote(passage=quote.passage, text=text[: starts[0]].strip())
    item = quote.model_copy(update={"text": text[start:end].strip()})
    return [lead_in, item] if lead_in.text else [item]


def _outer_items(text: str) -> list[int]:
    """Where each begins. The first may have lost its indent, so it does not set the depth."""
    lines, code = text.split("\n"), listings(text)
    offsets = accumulate((len(line) + 1 for line in lines), initial=0)
    indents = {
        at: len(line) - len(line.lstrip())
        for at, line in zip(offsets, lines, strict=False)
        if LIST_ITEM.match(line) and not any(a <= at < b for a, b in code)
    }
    outermost = min(list(indents.values())[1:], default=0)
    return [at for at, indent in indents.items() if indent <= outermost]
