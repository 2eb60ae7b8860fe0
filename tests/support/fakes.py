"""Stand-ins for the models, so that a test of logic never depends on a real model's score."""

import zlib
from contextlib import contextmanager

import numpy as np
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from citewise import Library, Settings, connect
from citewise.core.errors import ChatError
from citewise.language.sizes import estimate_tokens
from citewise.language.terms import terms
from citewise.search.corrections import Corrections
from citewise.search.scoring import Features, Scoring
from citewise.search.signals import Signals
from tests.support.paths import write
from tests.support.provider import STEPS

# The grade is then the fake reranker's logit, with the rules' corrections. Zero just reaches the
# default threshold. These weights are the tests' own, so that a new fit changes no test of logic.
LOGIT_ALONE = Scoring(
    Signals(**dict.fromkeys(Signals._fields, 0.0))._replace(logit=1.0),
    Corrections(**dict.fromkeys(Corrections._fields, -7.0))._replace(
        named_section=10.0, literal=2.5, word_match=10.0, named_document=0.0, other_document=0.0
    ),
    Features(
        section=0.161,
        grade=1.0,
        other_variant=-3.0,
        half_a_chain=-1.5,
        which_document=1.5,
        part_of_a_sum=-9.0,
        has_a_rival=-4.0,
        place=3.0,
        bare_number=-1.5,
        unexplained_words=-4.0,
        table=2.6,
        odd_result=-3.0,
        survey=2.5,
        request=3.0,
    ),
)
STRONG, MIDDLING, HOPELESS = 4.0, -1.0, -8.0


class FakeEmbedder:
    """Texts are near when they share terms."""

    name = "fake"
    fingerprint = "f" * 64
    dimensions = 256
    max_passage_tokens = 126

    def count_tokens(self, text):
        return estimate_tokens(text)

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        vector = np.full(self.dimensions, 1e-3)
        for term in terms(text):
            vector[zlib.crc32(term.encode()) % self.dimensions] += 1
        return (vector / np.linalg.norm(vector)).tolist()


class FakeReranker:
    """`scores` maps words of a text, or words of a question and of a text, to a logit."""

    def __init__(self):
        self.scores = {}

    def logits(self, question, texts):
        return [max(self._matches(question, text), default=HOPELESS) for text in texts]

    def _matches(self, question, text):
        for key, logit in self.scores.items():
            asked, words = key if isinstance(key, tuple) else ("", key)
            if asked in question and words in text:
                yield logit


class FakeChat(BaseChatModel):
    """Each step has a list of replies, of which the last repeats. A step with none fails."""

    replies: dict
    steps: list = []
    prompts: list = []

    @property
    def _llm_type(self):
        return "fake"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        step = STEPS[messages[0].text]
        self.steps.append(step)
        self.prompts.append("\n".join(message.text for message in messages[1:]))
        if step not in self.replies:
            raise ChatError("it has no reply")
        queue = self.replies[step]
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        if isinstance(reply, Exception):
            raise reply
        reply = reply(self.prompts[-1]) if callable(reply) else reply
        message = AIMessage("", tool_calls=reply) if isinstance(reply, list) else AIMessage(reply)
        return ChatResult(generations=[ChatGeneration(message=message)])


@contextmanager
def fake_library(settings=None):
    """With the real embedded engine. Its `reranker` attribute is the one to script."""
    with Library(settings) as library:
        library.reranker = FakeReranker()
        library.use_models(FakeEmbedder(), library.reranker, LOGIT_ALONE)
        yield library


@contextmanager
def asking(folder, files):
    """Yields a function that asks a library of these files. Its `scores` script the reranker."""
    for name, text in files.items():
        write(folder / "docs" / name, text)
    with (
        fake_library(Settings(home=folder / "home")) as library,
        connect(library=library) as client,
    ):
        client.ingest(folder / "docs")

        def ask(question, scores=None, **options):
            library.reranker.scores = scores or {}
            return client.ask(question, **options)

        ask.library, ask.client = library, client
        yield ask
