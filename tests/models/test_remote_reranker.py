import json
import math

import pytest

from citewise import Settings, connect
from citewise.models.remote_reranker import RemoteReranker
from citewise.models.scales import PROBES, RERANKER_MEANS
from tests.support.fakes import LOGIT_ALONE, STRONG, FakeEmbedder, FakeReranker, fake_library
from tests.support.loopback import serving
from tests.support.paths import write


@pytest.mark.parametrize("reply", [(500,), (200, b'{"results": []}'), (200, b"<html>")])
def test_an_outage_falls_back_with_a_warning(docs, reply):
    local = FakeReranker()
    local.scores = {"red": STRONG}
    with serving(lambda request: request.reply(*reply)) as url, fake_library() as library:
        library.use_models(FakeEmbedder(), RemoteReranker(Settings(), url, local), LOGIT_ALONE)
        library.ingest(write(docs / "a.md", "The kettle is red."))
        with connect(library=library) as client:
            answer = client.ask("What colour is the kettle?")
    assert (answer.status, answer.warning_codes) == ("answered", ["reranker_down"])


@pytest.mark.parametrize(
    "form", [float, lambda logit: 1 / (1 + math.exp(-logit)), lambda logit: 0.5 + logit / 40]
)
def test_logits_probabilities_and_cosines_mean_the_same(form):
    asked = []
    low, high = RERANKER_MEANS

    def respond(request):
        asked.append((request.path, request.headers["Authorization"], json.loads(request.body())))
        body = asked[-1][2]
        known = {"near": 0.2, "nearer": 0.9, dict(PROBES).get(body["query"]): high}
        logits = [known.get(text, low) for text in body["documents"]]
        results = [{"index": n, "relevance_score": form(x)} for n, x in enumerate(logits)]
        request.reply(200, json.dumps({"results": results[::-1]}).encode())

    with serving(respond) as url:
        settings = Settings(reranker="theirs", reranker_api_key="key")
        reranker = RemoteReranker(settings, f"{url}/v1", FakeReranker())
        assert reranker.logits("q", ["near", "nearer"]) == pytest.approx([0.2, 0.9])
        assert reranker.logits("q", ["nearer"]) == pytest.approx([0.9])
    [(path, key, body)] = [each for each in asked if each[2]["query"] == "q"]
    assert (path, key, body["model"]) == ("/v1/rerank", "Bearer key", "theirs")
