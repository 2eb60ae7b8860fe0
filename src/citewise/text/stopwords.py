"""Words that carry grammar and no topic. Keyword vectors depend on these lists."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words(
    """a about also am an and any are as at be been being but by can could did do does for from
    had has have he her here hers him his how i if in into is it its many me much my of on or our
    please s she should so some such t tell than that the their them then there these they this
    those to was we were what when where which while who whom whose why will with would you your"""
)

CHINESE = _words(
    """的 了 是 在 和 与 及 或 吗 呢 吧 啊 呀 么 着 把 被 有 为 于 之 其 这 那 也 都 就 而 我 你 您
    他 她 它 我们 你们 他们 它们 这个 那个 这些 那些 请 请问 一下 什么 谁 哪 哪个 哪些 哪里 哪儿
    哪家 哪位 哪种 哪年 哪一年 几 几个 多少 多久 多长 多长时间 多大 怎么 怎样 怎么样 怎么办 如何
    为什么 为何 何时 是否 是不是 有没有"""
)
