from citewise.language.names import mentions, names_in


def test_english_names_leave_out_the_word_that_merely_opens_the_sentence():
    sentence = "Yesterday the Bank of England wrote to Kilnmoor Works about the TS-200."
    assert names_in(sentence) == ["Bank of England", "Kilnmoor Works", "TS-200"]


def test_chinese_names_include_titles_and_places():
    assert {"围城", "苏州"} <= set(names_in("他在苏州写完了《围城》。"))


def test_a_mention_is_a_whole_word_in_any_case():
    assert mentions("made in PORTO.", "Porto")
    assert mentions("位于Porto市", "Porto")
    assert not mentions("made in Portobello", "Porto")
