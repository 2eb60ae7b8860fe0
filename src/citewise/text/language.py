"""Which of the two languages a text is written in."""

import re
from typing import Literal

from citewise.text import stopwords

Language = Literal["en", "zh"]

# For use inside a regular expression's character class.
HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

HAN_CHARACTER = re.compile(f"[{HAN}]")
_CHINESE = f"[{HAN}，。；：、！？（）《》“”]"
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_CHINESE_GRAMMAR = re.compile("[的是吗嗎呢么麼哪谁誰几幾]|多少|如何|怎")


def language_of(text: str) -> Language:
    """Grammar decides before length, since names and terms are borrowed both ways."""
    han = len(HAN_CHARACTER.findall(text))
    if not han or _opens_in_english(text):
        return "en"
    return "zh" if _CHINESE_GRAMMAR.search(text) or han >= len(_LATIN_WORD.findall(text)) else "en"


def without_wrap_spaces(text: str, space: str = " ") -> str:
    """Chinese has no spaces, so one between its characters is where a line wrapped."""
    return re.sub(f"(?<={_CHINESE}){space}(?={_CHINESE})", "", text)


def _opens_in_english(text: str) -> bool:
    opening = re.match(r"\s*([A-Za-z]{2,})[ '’][A-Za-z]", text)
    return opening is not None and opening[1].lower() in stopwords.ENGLISH
