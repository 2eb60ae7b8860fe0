"""A guess competes with the search, and the answer has all that the library says."""

import pytest

from citewise.language.spelling import respelled
from citewise.models.embedder import family_prefixes
from citewise.models.scales import RERANKER_MEANS, Scale
from tests.support.fakes import MIDDLING, STRONG, asking

FILES = {
    "guide.md": (
        "# Guide\n\n## 3.11 Backups\n\nCopy the vault nightly.\n\n## 4.2 Runtimes\n\nRuby 3.11 "
        "is supported.\n\n## 4.3 Logs\n\nLogs rotate weekly."
    ),
    "rules.txt": "Section 1. Shower first.\n\nSection 2. No glass.\n\nSection 3. No diving.",
    "a-handbook.md": "# Handbook\n\nThe mileage allowance is 45 pence a mile.",
    "b-finance.md": "# Finance\n\nThe mileage allowance is 30 pence a mile.",
    "changes.md": "# Changes\n\nThe `relay_host` option is gone. Use servers.",
    "visa.md": "# Visas\n\nA lease or a bill is accepted as proof of address.",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("candidates"), FILES) as ask:
        yield ask


@pytest.mark.parametrize(
    ("question", "scores", "quote"),
    [
        ("Is Ruby 3.11 supported?", {"Ruby": STRONG}, "Ruby 3.11 is supported."),
        ("What does 3.11 say?", {}, "Copy the vault nightly."),
        ("3.11 那一节讲了什么", {}, "Copy the vault nightly."),
        ("What is Section 2 of the rules?", {}, "Section 2. No glass."),
        (
            "What documents are accepted as proof of address?",
            {"lease": STRONG},
            "A lease or a bill is accepted as proof of address.",
        ),
        (
            "KeyError: unknown option 'relay_host'",
            {},
            "The `relay_host` option is gone. Use servers.",
        ),
    ],
)
def test_the_likeliest_reading_wins_and_none_is_certain(ask, question, scores, quote):
    answer = ask(question, scores)
    assert ([each.quote for each in answer.citations], answer.retrieval_score < 1) == (
        [quote],
        True,
    )


def test_a_section_with_no_real_chance_is_not_offered(ask):
    answer = ask("When do logs rotate?", {"rotate": STRONG})
    assert (answer.status, answer.related) == ("answered", [])


def test_a_setting_that_no_passage_names_is_not_answered_with_another(ask):
    assert ask("How often do logs rotate with log_max_age?", {"rotate": 2.0}).status == "unknown"


def test_a_second_document_that_disagrees_is_shown(ask):
    answer = ask("What is the mileage allowance?", {"45 pence": 7.0, "30 pence": 1.0})
    assert [each.source for each in answer.citations] == ["a-handbook.md", "b-finance.md"]


def test_each_of_two_questions_is_answered_or_named(ask):
    answer = ask("When do logs rotate? Who owns the tractor?", {("logs", "rotate"): STRONG}).answer
    assert ("Logs rotate weekly" in answer, "“Who owns the tractor?”" in answer) == (True, True)


@pytest.mark.parametrize("best", [STRONG, MIDDLING])
def test_related_sections_are_distinct_and_repeat_no_quotation(ask, best):
    answer = ask("When do logs rotate?", {"rotate": best, "vault": -2.0, "": -2.5})
    places = [(each.source, each.heading) for each in answer.related]
    assert len(set(places)) == len(places) == 4
    assert ("rotate" in answer.related[0].text) == (answer.status == "unknown")
    assert [each.score for each in answer.related] == sorted(
        (each.score for each in answer.related), reverse=True
    )


@pytest.mark.parametrize(
    ("model", "opening"),
    [
        ("nomic-embed-text:latest", "search_query: "),
        ("mxbai-embed-large", "Represent this"),
        ("bge-large:335m", "Represent this"),
        ("qwen3-embedding:4b", "Instruct: "),
        ("intfloat/multilingual-e5-large-instruct", "Instruct: "),
        ("embeddinggemma", "task: search result"),
    ],
)
def test_other_peoples_embedders_get_the_prefix_on_their_card(model, opening):
    assert family_prefixes(model)[0].startswith(opening)


@pytest.mark.parametrize(
    ("low", "high"), [(0.1, 0.7), (0.001, 0.99), (-9, 3)], ids=["cosines", "chances", "logits"]
)
def test_any_rerankers_scores_are_put_on_one_scale(low, high):
    scale = Scale.measured(lambda question, texts: [low, high], RERANKER_MEANS)
    assert (scale(low), scale(high)) == pytest.approx(RERANKER_MEANS)


def test_a_follow_up_is_not_answered_with_the_words_before_if_they_say_nothing_of_it(ask):
    scores = {("vault", "Copy the vault"): STRONG}
    assert ask("How is the vault copied?", scores, session="s").status == "answered"
    assert ask("What if it breaks?", scores, session="s").status == "unknown"


def test_a_real_word_is_not_taken_for_a_slip():
    found = "It is doing well, and does what KeePass accidently did."
    question = "Is my dying KeePassXC accidentally dozing?"
    assert respelled(question, found, len) == question


def test_a_heading_alone_finds_its_section(ask):
    assert "Ruby" in ask("What about Runtimes?").answer
