"""Symbol and Wingdings draw other signs than their codes say: in Symbol, "mg" is seen as μg."""

from functools import cache, lru_cache

from mammoth.docx.dingbats import dingbats

PRIVATE_CODES = range(0xF020, 0xF100)  # Office also stores these fonts' signs here.

_FONTS = ("Wingdings 2", "Wingdings 3", "Wingdings", "Webdings", "Symbol")
_USUAL_TICKS = str.maketrans("🗹🗷🞎⬜🗸🗴🗶", "☑☒☐☐✓✗✗")


def as_drawn(text: str, font: str | None) -> str:
    return text.translate(signs_of(font or ""))


@lru_cache(maxsize=256)
def signs_of(font: str) -> dict[int, str]:
    """By code. Empty for an ordinary font. A PDF may put a prefix and "+" before the name."""
    name = font.rpartition("+")[2].strip("'\"").replace(" ", "")
    family = next((each for each in _FONTS if name.startswith(each.replace(" ", ""))), None)
    if name.startswith("Symbola"):  # A Unicode font.
        return {}
    return {
        code + offset: chr(sign).translate(_USUAL_TICKS)
        for (owner, code), sign in dingbats.items()
        if owner == family
        for offset in (0, 0xF000)
    }


@cache
def is_monospaced(font: str) -> bool:
    name = font.lower().replace("monotype", "")
    return any(
        part in name
        for part in (
            "courier",
            "consol",
            "mono",
            "menlo",
            "monaco",
            "code",
            "cmtt",
            "cmitt",
            "cmsltt",
            "sftt",
        )
    )
