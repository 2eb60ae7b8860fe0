"""With a chat model in the pipeline, the small models order the evidence and never hide it."""

import asyncio
import re

import pytest

from citewise import Answer, build_graph
from citewise.answering.trial import abilities_of
from tests.support.fakes import STRONG, FakeChat, asking

FILLER = "The yard is swept at the end of every shift by whoever leaves last. " * 40
FILES = {
    **{f"gate-{n}.md": f"Gate {n} opens at dawn." for n in range(45)},
    "boat.md": (
        "# Boat\n\n## Bilge\n\nThe float switch starts the pump.\n\n## Mooring\n\nTie up "
        f"astern. {FILLER}\n\nLastly, coil the ropes."
    ),
    "quay.md": "Lastly, hang the fenders.",
}
SEARCH = '{"queries": ["float switch"]}'


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("leads"), FILES) as plainly:

        def ask(question, replies, scores=None, **context):
            context["strategy"] = "pipeline"
            plainly.library.reranker.scores, model = scores or {}, FakeChat(replies=replies)
            graph = build_graph(model=model, library=plainly.library)
            state = asyncio.run(graph.ainvoke({"messages": [("user", question)]}, context=context))
            return Answer.model_validate(state), model

        yield ask


def number_of(words, prompt):
    sources = re.split(r"\n\[(\d+)\] ", prompt)[1:]
    return next(n for n, text in zip(sources[::2], sources[1::2], strict=True) if words in text)


def test_a_passage_that_the_reranker_rejects_still_reaches_the_model(ask):
    replies = {
        "rewrite": [SEARCH],
        "answer": [lambda p: f"The float switch starts the pump [{number_of('float', p)}]."],
    }
    answer, model = ask("what makes the water leave the boat by itself", replies)
    assert (answer.status, answer.citations[0].heading) == ("answered", "Boat > Bilge")
    assert "boat.md: Boat" in model.prompts[0], "it sees the titles when it rewords"


def test_in_quote_style_the_model_only_points(ask):
    replies = {
        "rewrite": [SEARCH],
        "choose": [lambda p: f"[{number_of('float', p)}] The float switch starts 9 pumps."],
    }
    answer, model = ask("what makes the water go away by itself", replies, answer_style="quote")
    assert ("starts the pump" in answer.answer, "9" in answer.answer) == (True, False)
    assert model.steps == ["rewrite", "choose"]


def test_not_in_this_library_is_not_overruled(ask):
    answer, _ = ask(
        "What starts the pump?", {"answer": ["NONE"], "rewrite": ["{}"]}, {"float": STRONG}
    )
    assert (answer.status, bool(answer.related)) == ("unknown", True)


def test_after_a_refusal_the_model_reads_what_one_more_search_finds(ask):
    def second(prompt):
        pump, fenders = (number_of(words, prompt) for words in ("float", "fenders"))
        return f"The float switch starts the pump [{pump}]. Lastly, hang the fenders [{fenders}]."

    replies = {"rewrite": ['{"queries": ["fenders"]}'], "answer": ["NONE", second]}
    answer, model = ask("What starts the pump?", replies, {"float": STRONG})
    assert (model.steps, len(answer.citations)) == (["answer", "rewrite", "answer"], 2)


@pytest.mark.parametrize(
    "reply", ["", "I think so [1].", '{"1": true, "2": true, "3": true, "4": true}']
)
def test_a_model_that_fails_its_trial_is_not_trusted(reply):
    async def replying(messages):
        return reply

    abilities = asyncio.run(abilities_of(replying))
    assert (abilities.writes, abilities.chooses) == (False, False)
