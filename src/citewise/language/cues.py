"""The words that hint at what a message is for, in English and Chinese."""

import re
from functools import cache
from typing import Literal

Cue = Literal[
    "document", "summary", "refers back", "go on", "asker", "condition", "comparison", "and",
    "latest", "hidden", "sheet", "authors", "abstract", "conclusion",
    "how to", "asks", "says", "the rest", "advice", "write", "likewise",
    "price", "duration", "period", "telephone", "amount",
    "free", "time of day", "clock", "relative clause", "which", "kind of document",
]  # fmt: skip

# English alternatives match whole words in any case. Chinese ones match anywhere.
_CUES: dict[Cue, tuple[str, str]] = {
    "document": (
        "(?:document|doc|file|paper|report|manual|handbook|article|pdf|section|chapter)s?",
        "这?[份篇]|文档|文件|论文|报告|手册|文章|资料",
    ),
    "summary": ("summari[sz]e|(?:summary|overview) of|tl;?dr", "总结|概括|概述|主要内容"),
    "refers back": (
        r"(?-i:[Ii]ts?)|they|them|their|he|she|him|his|her|this|these|those|that(?=\W*$| one)"
        "|^(?:and|what about|how about|what if|same (?:for|with))",
        r"(?<!其)[它他她]|[这那][个些种]|^那|^然后|^换成|^只看|也一样|呢\W*$",
    ),
    "price": (
        "prices?|costs?|fees?|free|dollar|how much (?:is|are)",
        "多少钱|价格|售价|费用|收费|免费",
    ),
    "free": ("free|no (?:charge|cost|fee)", "免费|不收"),
    "time of day": ("what time", "几点"),
    "clock": (
        r"\d+(?:[:.]\d\d| ?[ap]\.?m| o'clock)\w*|noon|midnight",
        r"[\d一二三四五六七八九十]\s?[点时]",
    ),
    "duration": ("how (?:long|soon|fast|quickly)|deadline", "多久|多长时间|期限|时限"),
    "period": (
        "(?:hour|day|week|month|year)s?|until|immediate(?:ly)?|instant(?:ly)?",
        "[天日周月年]|小时|分钟|立即",
    ),
    "telephone": ("(?:tele)?phone number", "电话(?:号码)?是"),
    "amount": ("how (?:many|much)", "多少|几个?"),
    "relative clause": (r"(?<=\w )(?:where|that|who|whose|in which)(?= )", "所在的|所属的"),
    "which": ("which|what (?:kind|sort|type) of", "哪一?[个种份篇道张款类]"),
    "kind of document": (
        "one|form|policy|agreement|contract|terms|process|procedure|guide|template|recipe",
        "表单?|制度|政策|协议|合同|流程|指南|模板|菜谱",
    ),
    "likewise": ("^same (?:for|with)", r"也一样|呢\W*$"),
    "go on": (
        "go on|continue|carry on|keep going|(?:tell me |show me )?more|what else|and then|next",
        "继续[说讲]?|接着[说讲]?|然后呢|还有[吗呢]|后面呢|下一[步段]",
    ),
    "asker": ("i|my|we|our", "我"),
    "condition": ("(?:if|since|because|as|when)(?= (?:i|my|we|our) )", "如果|因为"),
    "comparison": (
        "vs|versus|compared?|comparison|differences?(?: between)?|different|differ",
        "有?(?:什么|啥|何)?(?:区别|差别|差异|不同|不一样)|差在哪|对比|比较|相比",
    ),
    "and": ("vs|versus|and|or|with|to|from", "和|跟|与|还是|、"),
    "how to": (
        "how (?:do|can|should|would|to)|steps?|procedure|commands?|instructions",
        "怎么(?!样)|如何|怎样|咋|步骤|流程|命令",
    ),
    "asks": ("what|which|who|whose|when|where|how|list|show", "什么|哪|谁|多少|几|列出"),
    "says": ("says?|covers?|mentions?|about", "[那这]一?[节条章]|[讲写说][了的]?[啥些]?|内容|规定"),
    "latest": ("latest|newest|most recent|current(?:ly)?|now", "最新|现行|最近|现在|目前"),
    "the rest": ("others?|otherwise|else(?:where)?", "其[他它余]|否则|以外"),
    "advice": ("(?:i|we) (?:would )?(?:recommend|suggest|advise)", "我们?(?:建议|推荐)"),
    "write": (
        r"^(?:(?:please|can you|could you) )*(?:(?:write|draft|compose|prepare)(?: me| us| up)?"
        r" (?:an?|one)|(?:rewrite|shorten|translate) (?:it|this|that)|make it (?:short|long)er"
        r"|add a recommendation)",
        "^(?:请|帮我|给我|麻烦)*(?:(?:写|起草|撰写|草拟)一?[份篇封段个页]|改?写?得?再?[简精]?短一[点些])",
    ),
    "hidden": ("hidden (?:(?:work)?sheet|tab)s?", "隐藏的?(?:工作)?表"),
    "sheet": ("(?:work)?sheet|tab", "表"),
    "authors": ("authors?|who wrote|written by", "作者|谁写"),
    "abstract": ("abstract|(?:executive )?summary|overview", "摘 ?要|概述|概要"),
    "conclusion": ("conclusions?|concluding|discussion|summary", "结论|总结|结语|结束语"),
}

_PLEASANTRIES = {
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
_POLITE = r"there|again|citewise|please|and|(?:can|could) you|[啊呀啦哦吧请請]"
PLEASANTRY = re.compile(
    "(?:"
    + "|".join(f"(?P<{kind}>{phrases})" for kind, phrases in _PLEASANTRIES.items())
    + f"|{_POLITE})"
    r"(?![a-z]) ?"
)

_DOCUMENT = r"(?:document|doc|file|paper|report|manual|article|pdf)"
_CHINESE_DOCUMENT = r"(?:文档|文件|论文|报告|手册|文章|资料)"
CATALOGUE = re.compile(
    rf"(?:(?:what|which|how many) {_DOCUMENT}s (?:do (?:you|i|we) have|are (?:there|indexed"
    rf"|available|in (?:the|my|your) library))|(?:list|show)(?: me)?(?: all)?"
    rf"(?: the| my| your)? {_DOCUMENT}s"
    rf"|(?:你|我|库里|文档库里?)?(?:都|一共)?有(?:哪些|什么|多少[份篇个]?){_CHINESE_DOCUMENT}|列出(?:所有|全部)?的?{_CHINESE_DOCUMENT})\W*",
    re.I,
)
# Each takes any noun. Whether it names the library's documents is for the catalogue to say.
WHICH_ONES = re.compile(
    r"^(?:which|what) (?:of (?:the|my|these|our) )?(?P<noun>[a-z]+s) "
    r"(?!(?:do|does|did|should|must|will|can|of)\b(?! not))"
    r"|^有?哪(?:些|几[份篇个])(?P<han>\w\w)[中里]?",
    re.I,
)
DENIAL = re.compile(r"^\s*(?:(?:do|did) not|don['’]t|never|没有?|未)", re.I)
EACH_ONE = re.compile(
    r"\b(?:each|every) (?:of (?:the|my|these|our) )?(?P<noun>[a-z]+)(?:['’]s)?"
    r"|(?:每一?[份篇个]|各[份篇个]?)(?P<han>\w\w)",
    re.I,
)
HOW_MANY_DOCUMENTS = re.compile(
    rf"how many {_DOCUMENT}s (?:are (?:there )?|do (?:i|we|you) have )?"
    rf"(?:in|under) (?:the |my |our )?"
    rf"(?P<name>.+?)(?: folder| directory)?\W*$"
    rf"|^(?P<han>.+?)(?:文件夹|目录)?[里下中]?一?共?有(?:多少|几)[份篇个]?{_CHINESE_DOCUMENT}\W*$",
    re.I,
)
SUMMARY_FILLER = re.compile(r"\b(?:give|write|brief(?:ly)?|short|quick|whole)\b|这本|帮我", re.I)
IS_ABOUT = re.compile(
    r"mentions?|提到|提及|uses?|discuss(?:es)?|covers?|talks?|使用|用|涉及|讨论|讲", re.I
)


@cache
def cue(name: Cue) -> re.Pattern[str]:
    english, chinese = _CUES[name]
    return re.compile(rf"(?<![\w-](?<=[ -~]))(?:{english})(?![a-z\d_-])|{chinese}", re.I)
