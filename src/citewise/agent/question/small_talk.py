"""Recognise messages that are only a pleasantry."""

import re
import unicodedata

_PHRASES = {
    "greeting": r"hi|hello|hey|good (?:morning|afternoon|evening)|how are you(?: doing| today)?"
    r"|[你您]好[吗嗎]?|嗨|哈[喽囉]|早上好|早安|下午好|晚上好|在[吗嗎]",
    "introduction": r"(?:who|what) are you|what can you (?:do|help me with)|help|what s your name"
    r"|what is your name|(?:introduce|tell me about) yourself|how do (?:you work|i use you)"
    r"|[你您](?:是[谁誰]|是什[么麼]|叫什[么麼](?:名字)?|(?:能|[会會]|可以)(?:做|[干幹])些?(?:什[么麼]|啥))"
    r"|(?:做个)?自我介[绍紹](?:一下)?|介[绍紹](?:一?下)?[你您]?自己",
    "thanks": r"thanks(?: a lot)?|thank you(?: very much| so much)?|cheers|ok|okay|great|got it"
    r"|[谢謝]{2}[你您]?|多[谢謝]|(?:非常)?感[谢謝][你您]?|好的|明白了?|收到",
    "farewell": r"bye|goodbye|see you|good night|再[见見]|拜拜|晚安",
}
_FILLER = r"there|again|citewise|please|and|(?:can|could) you|[啊呀啦哦吧请請]"
_ANY_PHRASE = re.compile(
    "(?:"
    + "|".join(f"(?P<{kind}>{phrases})" for kind, phrases in _PHRASES.items())
    + f"|{_FILLER})"
    r"(?![a-z]) ?"
)


def small_talk_kind(message: str) -> str | None:
    """None if anything is left once the pleasantries are gone: "Hi, what is X?" is a question."""
    words = " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", message).casefold()))
    kind, position = None, 0
    while match := _ANY_PHRASE.match(words, position):
        kind, position = match.lastgroup or kind, match.end()
    return kind if position == len(words) else None
