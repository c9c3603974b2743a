"""The source says what is true at run time, since the site and type checkers read only that."""

import ast
import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import mercer
from mercer import _mercer

SNAPSHOT = Path(__file__).parent / "compatibility" / "public_names.txt"
PUBLIC = [getattr(module, name) for module in (mercer, mercer.kernels) for name in module.__all__]


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("mercer.")


def entries(thing, section):
    """Each name in one section of a docstring, with its type."""
    found = re.search(rf"(?ms)^{section}\n-+\n(.*?)(?:\n\n|\Z)", inspect.cleandoc(thing.__doc__))
    heads = re.findall(r"(?m)^(\S.*?) : (.*)", found[1]) if found else []
    return [(name.lstrip("*"), kind) for names, kind in heads for name in names.split(", ")]


def listed(thing, section):
    return [name for name, _ in entries(thing, section)]


def our_methods(thing):
    methods = inspect.getmembers(thing, inspect.isfunction) if inspect.isclass(thing) else []
    return [method for name, method in methods if is_ours(method) and not name.startswith("_")]


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_a_docstring_lists_every_parameter_and_attribute(thing):
    if not inspect.isclass(thing):
        assert listed(thing, "Parameters") == parameters(thing)
        return
    if dataclasses.is_dataclass(thing):
        assert listed(thing, "Attributes") == [field.name for field in dataclasses.fields(thing)]
    elif hasattr(thing, "get_params") and thing is not mercer.GridSearchCV:
        assert listed(thing, "Parameters") == parameters(thing)
        published = re.findall(rf"(?m)^mercer\.{thing.__name__}\.(\w+_)$", SNAPSHOT.read_text())
        assert set(listed(thing, "Attributes")) == set(published)
    for method in our_methods(thing):
        assert listed(method, "Parameters") == parameters(method), method.__name__


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_a_docstring_gives_the_true_defaults(thing):
    for function in (thing, *our_methods(thing)):
        for name, kind in entries(function, "Parameters"):
            _, has_default, default = kind.partition("default=")
            stated = ast.literal_eval(default) if has_default else inspect.Parameter.empty
            actual = inspect.signature(function).parameters[name].default
            assert stated == actual, f"{name} of {function.__name__}"


def test_the_stub_matches_the_extension():
    def check(nodes, owner):
        declared = {node.name: node for node in nodes if hasattr(node, "name")}
        assert {n for n in declared if n[0] != "_"} == {n for n in vars(owner) if n[0] != "_"}
        for name, node in declared.items():
            found = owner if name == "__new__" else getattr(owner, name)
            if isinstance(node, ast.ClassDef):
                check(node.body, found)
            elif callable(found) and not node.args.posonlyargs:
                stated = [each.arg for each in (*node.args.args, *node.args.kwonlyargs)]
                assert [n for n in stated if n not in ("self", "cls")] == parameters(found), name

    stub = Path(mercer.__file__).with_name("_mercer.pyi")
    check(ast.parse(stub.read_text(encoding="utf-8")).body, _mercer)
