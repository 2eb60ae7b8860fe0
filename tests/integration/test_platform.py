"""The configuration for LangGraph Platform. Building its image needs Docker, and is not tested."""

import json
import sys
from pathlib import Path

from tests.support.paths import PROJECT
from tests.support.servers import citewise


def test_the_dockerfile_has_the_models_and_auth_and_no_sqlite(tmp_path):
    command = [Path(sys.executable).with_name("langgraph"), "dockerfile"]
    arguments = ("-c", "langgraph.platform.json", tmp_path / "Dockerfile")
    result = citewise(*arguments, command=command, cwd=PROJECT, LANGGRAPH_CLI_NO_ANALYTICS=1)
    assert result.returncode == 0, result.stderr
    dockerfile = (tmp_path / "Dockerfile").read_text(encoding="utf-8")
    assert ("warm_up()" in dockerfile, "LANGGRAPH_AUTH" in dockerfile) == (True, True)
    assert "checkpointer" not in dockerfile.lower()


def test_every_configuration_serves_the_same_graph_app_and_auth():
    names = ("langgraph.json", "langgraph.platform.json", "aegra.json")
    configs = [json.loads((PROJECT / name).read_bytes()) for name in names]
    served = [(each["graphs"], each["http"]["app"], each["auth"]) for each in configs]
    assert served == [served[0]] * 3
