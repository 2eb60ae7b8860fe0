"""Nothing that a release offered may go. To record additions, run this file."""

import inspect
from pathlib import Path

import typer.main
from pydantic import BaseModel

import citewise
from citewise.agent.context import Context
from citewise.cli.app import app
from citewise.core.settings import variable_name
from citewise.evaluation.report import Metrics, Report
from citewise.server.routes.listed import ROUTERS

PINNED = Path(__file__).with_name("surface.txt")
LIBRARY = """ingest embed rebuild documents remove export restore collections search
search_exact as_retriever as_tool close"""


def calls(name, function):
    yield name
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(parameters):
        how = "keyword" if each.kind == each.KEYWORD_ONLY else place
        yield f"{name}({each.name}) {how}{'' if each.default is each.empty else ' optional'}"


def python_surface():
    for name in citewise.__all__:
        found = getattr(citewise, name)
        if found is citewise.Settings:
            yield from (f"setting {variable_name(field)}" for field in found.model_fields)
        elif inspect.isclass(found) and issubclass(found, BaseModel):
            yield from (f"{name}.{field}" for field in found.model_fields)
        elif found in (citewise.Client, citewise.AsyncClient, citewise.Library):
            own = ["__init__", *LIBRARY.split()] if found is citewise.Library else vars(found)
            for method in (m for m in own if m[0] != "_" or found is citewise.Library):
                yield from calls(f"{name}.{method}", getattr(found, method))
        else:
            yield from calls(name, found) if inspect.isfunction(found) else [name]


def commands_of(group, above=""):
    for name, command in getattr(group, "commands", {}).items():
        yield above + name, command
        yield from commands_of(command, f"{above}{name} ")


def surface():
    yield from python_surface()
    for label, model in (("context", Context), ("eval", Report), ("eval metrics", Metrics)):
        yield from (f"{label} {field}" for field in model.model_fields)
    for name, command in commands_of(typer.main.get_command(app)):
        yield f"citewise {name}"
        yield from (
            f"citewise {name} {o}" for p in command.params for o in p.opts + p.secondary_opts
        )
    for router in ROUTERS:
        for route in router.routes:
            name = f"{min(route.methods)} {route.path_format}"
            yield name
            yield from (f"{name} ?{each.name}" for each in route.dependant.query_params)
            for each in route.dependant.body_params:
                fields = getattr(each.field_info.annotation, "model_fields", ())
                yield from (f"{name} takes {field}" for field in fields)
            yield from (
                f"{name} gives {f}" for f in getattr(route.response_model, "model_fields", ())
            )


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def test_nothing_is_gone():
    assert sorted(pinned() - set(surface())) == []


def test_every_addition_is_recorded():
    assert sorted(set(surface()) - pinned()) == []


if __name__ == "__main__":
    PINNED.write_text(
        "".join(f"{line}\n" for line in sorted(pinned() | set(surface()))), encoding="utf-8"
    )
