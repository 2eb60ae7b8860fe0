"""Install Aegra and citewise into the environment that runs this: Python 3.12 or later.

Aegra cannot share an environment with LangGraph's own server, so that is left out.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[1]
LEFT_OUT = ("langgraph-api", "langgraph-cli")

if sys.version_info < (3, 12):
    sys.exit("Aegra needs Python 3.12 or later: try make PYTHON312=python3.13")
project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
needed = [each for each in project["dependencies"] if not each.startswith(LEFT_OUT)]
install = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
subprocess.run([*install, "-r", PROJECT / "deploy" / "aegra.txt", *needed], check=True)
subprocess.run([*install, "--no-deps", "-e", PROJECT], check=True)
