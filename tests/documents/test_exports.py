"""Other programs' exports are read as those programs show them."""

import json

import pytest

from citewise.core.answer import Sources
from citewise.documents.document import Table
from citewise.documents.readers import read_document
from tests.documents.test_outline import outline
from tests.support.fakes import fake_library
from tests.support.paths import write

PAGE = (
    "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n"
    "Content-Type: text/html; charset=UTF-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    "<h1>Keys</h1><p>The caf=C3=A9 has the sp=\nare.</p>\n--b--\n"
)


@pytest.mark.parametrize("name", ["a.mhtml", "a.mht", "a.doc"])
def test_a_page_saved_as_one_file(name):
    assert outline(name, PAGE) == [(("Keys",), "The café has the spare.")]


def test_ticks_survive_in_a_page():
    item = '<li><div class="checkbox checkbox-{}"></div> <span>{}</span></li>'
    [(_, text)] = outline(
        "a.html", f"<ul>{item.format('on', 'Pour')}{item.format('off', 'Paint')}</ul>"
    )
    assert text.replace("- ", "").split() == ["☑", "Pour", "☐", "Paint"]


def test_a_notes_comments_stay_out_and_its_links_are_their_words():
    note = "Ask [[Mill|the mill]] or [[Ash]].%%not Bo%%\n\n%%\nA draft.\n\nMore.\n%%"
    note += "\n\nUse `a %% b %% c`."
    assert outline("a.md", note) == [((), "Ask the mill or Ash. Use `a %% b %% c`.")]


def test_an_alias_names_a_note_and_an_embed_shows_only_what_may_be_seen(docs):
    write(docs / "Shed.md", "## Paint\n\n![[Finish]]")
    write(docs / "own/Red.md", "---\naliases: [Finish, Ochre mix]\n---\nUse linseed oil.")
    with fake_library() as library:
        library.ingest(docs)

        def found(sources):
            hits = library.scope(None, sources).hits("shed paint", 5)
            return [hit.passage.labelled_text for hit in hits if "linseed" in hit.passage.text]

        assert "Shed > Paint" in found(Sources())[0]
        assert found(Sources(within="!own")) == []
        assert [d.source for d in library.scope(None, Sources(within="Ochre mix")).documents()] == [
            "own/Red.md"
        ]


def test_a_slack_question_heads_its_thread_and_people_have_their_names(docs):
    def said(user, second, text, **more):
        return {
            "type": "message",
            "user": user,
            "ts": f"18045828{second:02}.1",
            "text": text,
        } | more

    day = [
        said("U0000001", 0, "Who has the key?"),
        said("U0000001", 1, "Lunch is here."),
        said("U0000002", 2, "Ask <@U0000001> &amp; me.", thread_ts="1804582800.1"),
    ]
    write(docs / "yard/2027-03-09.json", json.dumps(day))
    with fake_library() as library:
        for name in ("Bo Elm", "Bo Oak"):  # A new name reaches the days that are indexed.
            people = [{"id": "U0000001", "name": "ann"}, {"id": "U0000002", "real_name": name}]
            write(docs / "users.json", json.dumps(people))
            library.ingest(docs)
            [_, entry] = library.scope().documents()
            assert [(p.heading, p.text) for p in library.scope().passages_of(entry.version)] == [
                ("(09:00) ann: Who has the key?", f"(09:00) {name}: Ask @ann & me."),
                ("", "(09:00) ann: Lunch is here."),
            ]


def test_a_question_whose_thread_goes_on_another_day_heads_nothing():
    asked = {"type": "message", "user": "A", "ts": "1804582800.1", "text": "Who has the key?"}
    day = [
        asked | {"thread_ts": asked["ts"]},
        asked | {"user": "B", "ts": "1804582801.1", "text": "Bye."},
    ]
    assert [headings for headings, _ in outline("a.json", json.dumps(day))] == [()]


def test_a_chat_and_a_faq_are_no_tables():
    chat = (
        "Time,Sender,Message\n9:01,Ann,Is the lift mended?\n9:02,Bo,Since noon.\n9:09,Ann,Thanks."
    )
    assert outline("a.csv", chat) == [
        (("(9:01) Ann: Is the lift mended?",), "(9:02) Bo: Since noon. (9:09) Ann: Thanks.")
    ]
    assert outline("a.csv", "问题,答案\n多久发货？,两天内。\n能退吗？,能。")[0] == (
        ("多久发货？",),
        "两天内。",
    )


@pytest.mark.parametrize(
    "text",
    [
        "Question,Answer,Who\nHappy?,Yes,Ann\nHappy?,No,Bo\nHappy?,Yes,Cy",
        "Time,User,Message,Status\n9:01,Ann,No power,Open\n9:02,Bo,Leak,Shut\n9:09,Ann,Hum,Open",
    ],
)
def test_a_survey_and_a_list_of_tickets_stay_tables(text):
    assert [type(part) for part in read_document("a.csv", text.encode()).parts] == [Table]


@pytest.mark.parametrize(
    "note", ["Unit: USD,,Draft", "Report date,2024-03-01,", "单位：元,三月,制表：甲"]
)
def test_a_note_right_above_a_header_is_its_caption(note):
    [table] = read_document("a.csv", f"{note}\nItem,Cost,Qty\nOar,3,4\nSail,5,6".encode()).parts
    assert (table.names, len(table.rows)) == (["Item", "Cost", "Qty"], 2)
    assert note.partition(",")[0] in table.caption
