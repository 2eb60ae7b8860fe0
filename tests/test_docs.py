"""The docs against the code."""

import re
import shlex

import pytest

import citewise
from citewise import Answer, Settings, build_graph, connect
from citewise.agent.context import Context
from citewise.core.settings import variable_name
from tests.support.paths import EXAMPLES, PROJECT
from tests.support.servers import citewise as citewise_command


def page(name):
    return (PROJECT / name).read_text(encoding="utf-8")


def test_the_diagram_is_the_graph():
    drawn = build_graph().get_graph().draw_mermaid(with_styles=False).strip()
    assert drawn in page("docs/graph.md"), f"Put this in docs/graph.md:\n{drawn}"


def test_the_readmes_picture_has_every_node_and_only_real_edges():
    graph, (picture,) = build_graph().get_graph(), blocks("README.md", "mermaid")
    drawn = set(re.findall(r"(\w+) -->(?:\|.*\|)? (\w+)", picture))
    assert drawn <= {(edge.source, edge.target) for edge in graph.edges}
    assert {node for edge in drawn for node in edge} == graph.nodes.keys() - {
        "__start__",
        "__end__",
    }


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


def test_links_to_sections_lead_somewhere():
    for file in (*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")):
        for target, section in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page(file)):
            headings = re.findall(r"^#+ (.*)", page(file.parent / (target or file.name)), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert section in anchors, f"{file.name} links to {target}#{section}"


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)


@pytest.mark.parametrize("name", ["README.md", "README.zh-CN.md"])
def test_the_readmes_answer_is_what_the_command_prints(examples, name):
    command, *shown = blocks(name, "text")[0].splitlines()
    *_, question = shlex.split(command)
    with connect(library=examples) as client:
        answer = client.ask(question)
    printed = "".join("".join(shown).split())
    assert "".join(answer.answer.split()) in printed
    assert answer.citations[0].source in printed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", "README.zh-CN.md"])
def test_the_readmes_commands_run(tmp_path, name):
    """The examples stand in for the user's folder. What waits for input is only parsed."""
    stand_ins = {"~/papers": EXAMPLES, "我的文档": EXAMPLES, "examples/docs": EXAMPLES}
    stand_ins |= dict.fromkeys(("my-questions.csv", "问题.csv"), EXAMPLES.parent / "questions.csv")
    lines = "".join(blocks(name, "sh")).splitlines()
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("citewise ")
    ]
    assert len(commands) > 8
    for words in commands:
        waits = words[0] in ("init", "chat", "serve", "mcp") or "--crawl" in words
        given = [*(stand_ins.get(word, word) for word in words), *(["--help"] if waits else [])]
        result = citewise_command(*given, cwd=tmp_path)
        assert result.returncode == 0, (words, result.stderr)


def test_the_python_examples_run_against_a_server(dev_server, monkeypatch, capsys):
    monkeypatch.setenv("CITEWISE_HOME", str(dev_server.home))
    for name in ("README.md", "docs/python.md", "docs/langgraph.md"):
        exec(blocks(name, "python")[0].replace("http://127.0.0.1:2024", dev_server.url), {})
        assert "24 months" in capsys.readouterr().out, name
