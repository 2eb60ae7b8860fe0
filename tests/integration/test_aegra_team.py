"""Two Aegra instances that share one Qdrant agree on people, rights and approved answers."""

import httpx
import pytest

from citewise import Library, Settings
from tests.support.aegra import instances

pytestmark = pytest.mark.aegra


def test_what_an_owner_does_on_one_holds_on_the_other_at_once(stand_in, tmp_path):
    with instances(tmp_path, QDRANT_URL=stand_in.url) as (one, two):
        with Library(Settings(qdrant_url=stand_in.url)) as library:
            _, owner = library.people.add("olive", "owner", [])

        def call(server, key, method, path, /, **body):
            headers = {"x-api-key": key}
            return httpx.request(method, server.url + path, json=body, headers=headers, timeout=120)

        def ask(question):
            return call(two, ren, "POST", "/ask", session_id=question, question=question)

        ren = call(one, owner, "POST", "/people", name="ren").json()["key"]
        call(one, owner, "PATCH", "/desk/settings", keep_questions=3)
        assert "24 months" in ask("How long is the warranty?").json()["answer"]
        lesson = {"questions": ["cover"], "source": "warranty-and-returns.md"}
        call(one, owner, "POST", "/approved", **lesson)
        assert ask("cover").json()["approved"]
        call(one, owner, "PUT", "/restrictions", path="warranty-and-returns.md", groups=["sales"])
        assert all("24 months" not in ask(q).text for q in ("cover?", "warranty of a sensor"))
        call(one, ren, "POST", "/clear/How long is the warranty%3F")
        listed = call(two, owner, "GET", "/questions").json()["questions"]
        assert sorted(each["count"] for each in listed) == [1, 2]
        call(one, owner, "DELETE", "/people/ren")
        assert ask("cover").status_code == 401
