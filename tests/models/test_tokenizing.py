import random
import shutil

import pytest

from citewise.core.progress import LoggedProgress
from citewise.core.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, Settings
from citewise.models import tokenizing
from citewise.models.checkpoint import TOKENIZER
from citewise.models.encoder import Encoder
from tests.support.paths import EXAMPLES

pytestmark = pytest.mark.real


@pytest.fixture(scope="module", params=[DEFAULT_EMBEDDER, DEFAULT_RERANKER])
def folder(request):
    return Encoder(request.param, Settings(), LoggedProgress()).folder


@pytest.mark.slow
def test_sentencepiece_gives_the_publishers_ids_whole_and_cut(folder):
    ours, theirs = tokenizing.load_tokenizer(folder), tokenizing._Compiled(folder)
    assert not isinstance(ours, tokenizing._Compiled)
    texts = [file.read_text(encoding="utf-8") for file in sorted(EXAMPLES.glob("*.md"))]
    lines = [line for text in texts for line in text.splitlines() if "--" not in line]
    lines += ["", "  two  spaces\n\n\tand a tab", "ｆｕｌｌ ① é 👍🏽 𠮷", "a\x00b\u200bc\u3000d"]
    chance = random.Random(4)
    inputs = [*lines, *((chance.choice(lines), chance.choice(lines)) for _ in range(200))]
    for max_tokens in (512, 17, 16):
        assert ours.encode(inputs, max_tokens) == theirs.encode(inputs, max_tokens)
    assert list(map(ours.count, lines)) == list(map(theirs.count, lines))


def test_a_special_token_in_a_text_is_text(folder):
    (tokens,) = tokenizing.load_tokenizer(folder).encode(["a <s> </s> <bos> <eos> b"], 99)
    assert min(tokens.ids[1:-1]) > 4


@pytest.mark.slow
def test_an_earlier_releases_cache_needs_no_download(folder, tmp_path):
    shutil.copy(folder / TOKENIZER, tmp_path)
    first = tokenizing.load_tokenizer(tmp_path).encode(["水泵 pump"], 99)
    (tmp_path / TOKENIZER).unlink()
    assert tokenizing.load_tokenizer(tmp_path).encode(["水泵 pump"], 99) == first
