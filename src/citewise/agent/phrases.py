"""Everything that citewise says in its own words, in both languages."""

from citewise.agent.evidence.citations import without_markers
from citewise.answer import Passage
from citewise.text.language import language_of

_PHRASES = {
    "greeting": {
        "en": "Hello! Ask me about your documents, and I will quote the words that answer.",
        "zh": "你好！请就你的文档提问，我会引用原文来回答。",
    },
    "introduction": {
        "en": "I am citewise. I answer questions from your documents, in English and Chinese, and "
        "show where each answer comes from. Ask how to do something, for a page or a summary, or "
        "“what documents do you have?”.",
        "zh": "我是 citewise，根据你的文档回答中英文问题，并标明出处。"
        "你可以问某件事怎么做、某一页写了什么，让我总结一份文档，或问“你有哪些文档？”。",
    },
    "thanks": {"en": "Glad to help.", "zh": "很高兴能帮上忙。"},
    "farewell": {"en": "Goodbye!", "zh": "再见！"},
    "empty_library": {
        "en": "I don't know: the library is empty. Drop files on the web page, "
        "or add them with `citewise ingest PATH`.",
        "zh": "不知道：文档库是空的。请把文件拖放到网页上，或用 `citewise ingest 路径` 添加。",
    },
    "unknown": {
        "en": "I don't know. I found nothing in the documents that answers this.",
        "zh": "不知道。我在文档中没有找到这个问题的答案。",
    },
    "unsure": {
        "en": "I don't know. I found no clear answer, but some passages come close.",
        "zh": "不知道。我没有找到明确的答案，但有几段内容比较接近。",
    },
    "table_doubt": {"en": "I don't know. {}", "zh": "不知道。{}"},
    "chat": {"en": "(Not from your documents.) {}", "zh": "（以下内容并非来自你的文档。）{}"},
    "approval": {"en": "I need your approval to run: {}", "zh": "需要你批准后才能运行：{}"},
    "rejected": {
        "en": "I did not run {}, as you rejected it.",
        "zh": "你已拒绝，所以没有运行 {}。",
    },
    "cut_short": {
        "en": "{} was started, but I don't know whether it finished. Check before you ask again.",
        "zh": "{} 已经开始运行，但不知道是否完成。请先核实，再重新提问。",
    },
    "which_document": {
        "en": "I don't know which document you mean. Name one, such as: {}",
        "zh": "不知道你指的是哪份文档。请指明一份，例如：{}",
    },
    "catalogue": {"en": "Listed {} of {} documents.", "zh": "共 {1} 份文档，列出了 {0} 份。"},
    "each": {"en": "Checked {} of {} documents.", "zh": "共 {1} 份文档，检查了 {0} 份。"},
    "summary": {"en": "Read {} of {} passages of {}.", "zh": "{2} 共 {1} 个段落，读了 {0} 个。"},
    "outline": {"en": "The sections of {}: {}", "zh": "{} 的章节：{}"},
    "more": {"en": "There is more: say “go on”.", "zh": "后面还有内容，可以说“继续”。"},
    "no_more": {
        "en": "I don't know what to go on with: nothing follows the last answer.",
        "zh": "不知道该从哪里继续：上一个回答之后没有内容了。",
    },
    "partial": {
        "en": "This is partial: it covers {} of the table's {} rows, "
        "so a sum, count or ranking may be wrong.",
        "zh": "以上只是部分内容：该表共 {1} 行，这里只涉及 {0} 行，合计、计数或排名可能不准确。",
    },
    "conflict": {
        "en": "The sources give different figures.",
        "zh": "不同出处给出的数字不一致。",
    },
    "searched": {"en": "Searched for: {}", "zh": "检索过：{}"},
    "nearest": {"en": "Closest passages: {}", "zh": "最接近的段落：{}"},
    "separator": {"en": "; ", "zh": "；"},
}


def phrase(kind: str, question: str, *values: object) -> str:
    return _PHRASES[kind][language_of(question)].format(*values)


def unknown_reply(question: str, searched: list[str], passages: list[Passage]) -> str:
    separator = phrase("separator", question)
    chinese = language_of(question) == "zh"
    places = (
        f"{passage.source} 第 {passage.page} 页" if chinese and passage.page else passage.place
        for passage in passages
    )
    lines = (
        phrase("unsure" if passages else "unknown", question),
        phrase(
            "searched",
            question,
            separator.join(f"“{' '.join(query.split())}”" for query in searched),
        ),
        phrase("nearest", question, separator.join(dict.fromkeys(places))),
    )
    return without_markers("\n\n".join(lines if passages else lines[:1]))
