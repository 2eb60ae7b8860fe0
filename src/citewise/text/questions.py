"""What counts as a question that can be searched for."""

from citewise.errors import QuestionError
from citewise.text.language import language_of

MAX_QUESTION_CHARACTERS = 2000


def checked_question(question: str) -> str:
    text = question.strip()
    if not any(map(str.isalnum, text)):
        raise QuestionError("The question is empty. Ask something about your documents, in words.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        length, limit = f"{len(text):,}", f"{MAX_QUESTION_CHARACTERS:,}"
        raise QuestionError(
            f"问题有 {length} 个字符，上限是 {limit}。请缩短问题；长文本请作为文档导入。"
            if language_of(text) == "zh"
            else f"The question has {length} characters, and the limit is {limit}. "
            "Shorten it, and ingest long text as a document."
        )
    return well_formed(text)


def well_formed(text: str) -> str:
    """Without the lone surrogates that a wrongly encoded terminal or JSON escape leaves."""
    return text.encode("utf-8", errors="replace").decode("utf-8")
