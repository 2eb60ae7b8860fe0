from tests.support.fakes import asking


def test_a_section_is_told_from_its_namesake_and_read_to_its_end(tmp_path):
    long = "\n\n".join(f"Line {n} of the rule is here." for n in range(1500))
    text = f"# Shop\n\n## Hats\n\n### Returns\n\nNever.\n\n## Shoes\n\n### Returns\n\n{long}"
    with asking(tmp_path, {"shop.md": text}) as ask:
        first = ask.client.read("shop.md", "Shop > Shoes > Returns")
        rest = ask.client.read("shop.md", "Shop > Shoes > Returns", skip=first.next_skip)
    assert (first.heading, rest.next_skip) == ("Shop > Shoes > Returns", None)
    lines = f"{first.text}\n\n{rest.text}".split("\n\n")
    assert [line for line in lines if not line.startswith("#")] == long.split("\n\n")
