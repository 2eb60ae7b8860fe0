"""A list item's number as its document shows it. The forms have Word's names."""

# HTML and OpenDocument name a form by its first number.
FORMS_BY_EXAMPLE = {
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "一": "chineseCounting",
    "壹": "chineseLegalSimplified",
    "甲": "ideographTraditional",
    "①": "decimalEnclosedCircle",
}

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
}
_LARGEST_IN_WORDS = 9999


def written(number: int, form: str) -> str:
    if form == "none":
        return ""
    if not 0 < number <= _LARGEST_IN_WORDS:
        return str(number)
    if form.endswith(("Letter", "Roman")):
        letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
        text = letters if form.endswith("Letter") else _roman(number)
        return text.upper() if form.startswith("upper") else text
    if form.startswith(("chinese", "japanese", "taiwanese", "ideographDigital")):
        import cn2an  # Slow to import, and seldom needed.

        return str(cn2an.an2cn(number, "up" if "Legal" in form else "low"))
    return _SERIES.get(form, "")[number - 1 : number] or f"{number:0{1 + (form == 'decimalZero')}}"


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text
