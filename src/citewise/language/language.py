"""Which of the two languages a text is written in."""

import re
import unicodedata
from typing import Literal

Language = Literal["en", "zh"]

# For use inside a regular expression's character class.
HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

HAN_CHARACTER = re.compile(f"[{HAN}]")
_CHINESE = f"[{HAN}，。；：、！？（）《》“”]"
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_CHINESE_GRAMMAR = re.compile("[的是吗嗎呢么麼哪谁誰几幾]|多少|如何|怎")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_STOPWORDS = _words(
    """a about also am an and any are as at be been being but by can could did do does for from
    had has have he her here hers him his how i if in into is it its many me much my of on or our
    please s she should so some such t tell than that the their them then there these they this
    those to was we were what when where which while who whom whose why will with would you your"""
)

CHINESE_STOPWORDS = _words(
    """的 了 是 在 和 与 及 或 吗 呢 吧 啊 呀 么 着 把 被 有 为 于 之 其 这 那 也 都 就 而 我 你 您
    他 她 它 我们 你们 他们 它们 这个 那个 这些 那些 请 请问 一下 什么 谁 哪 哪个 哪些 哪里 哪儿
    哪家 哪位 哪种 哪年 哪一年 几 几个 多少 多久 多长 多长时间 多大 怎么 怎样 怎么样 怎么办 如何
    为什么 为何 何时 时候 是否 是不是 有没有"""
)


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
    return opening is not None and opening[1].lower() in ENGLISH_STOPWORDS


def well_formed(text: str) -> str:
    """Without the lone surrogates that a wrongly encoded terminal or JSON escape leaves."""
    return text.encode("utf-8", errors="replace").decode("utf-8")


def plain_cell(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'").strip(" '")
