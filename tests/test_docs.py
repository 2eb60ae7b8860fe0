"""The docs against the code."""

import re

import citewise
from citewise import Answer, Settings, build_graph
from citewise.agent.context import Context
from citewise.core.settings import variable_name
from tests.support.paths import PROJECT


def page(name):
    return (PROJECT / name).read_text(encoding="utf-8")


def test_the_diagram_is_the_graph():
    drawn = build_graph().get_graph().draw_mermaid(with_styles=False).strip()
    assert drawn in page("docs/graph.md"), f"Put this in docs/graph.md:\n{drawn}"


def test_the_settings_table_lists_every_setting():
    listed = re.findall(r"^\| `([A-Z_]+)` \|", page("docs/settings.md"), re.M)
    assert sorted(listed) == sorted(map(variable_name, Settings.model_fields))


def test_the_context_table_has_the_real_defaults():
    for name, field in Context.model_fields.items():
        row = f"`{name}`" if name.endswith("_prompt") else f"| `{name}` | {field.default} |"
        assert row in page("docs/graph.md")


def test_every_public_name_imports_and_is_documented():
    text = page("docs/python.md")
    for name in citewise.__all__:
        assert getattr(citewise, name).__name__ == name
    assert [name for name in (*citewise.__all__, *Answer.model_fields) if name not in text] == []


def test_the_library_example_runs(tmp_path, monkeypatch, capsys):
    example = re.findall(r"```python\n(.*?)```", page("docs/python.md"), re.S)[-1]
    monkeypatch.chdir(tmp_path)
    exec(example.replace("examples/docs", (PROJECT / "examples/docs").as_posix()), {})
    assert "24 months" in capsys.readouterr().out


def test_the_example_environment_sets_nothing():
    assert all(line.startswith("#") for line in page(".env.example").splitlines() if line)


def test_links_lead_somewhere():
    for file in (*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", file.read_text(encoding="utf-8")):
            assert (file.parent / target).exists(), f"{file.name} links to {target}"
