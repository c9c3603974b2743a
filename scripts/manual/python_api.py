"""A MkDocs hook that gives every public Python name a page, and lists them in python-api.md."""

from pathlib import Path

import griffe
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File

INDEX = "python-api.md"
MODULES = ("mercer", "mercer.kernels", "mercer.dask")


def public_names():
    """For each module, the classes and functions that it imports from the package's own files."""
    source = Path(__file__).parents[2] / "python"
    modules = griffe.load(
        "mercer", search_paths=[source], allow_inspection=False
    ).modules_collection

    def is_public(name):
        return name.is_alias and name.target_path.startswith("mercer.") and name.name[0] != "_"

    return {
        module: sorted(filter(is_public, modules[module].members.values()), key=lambda n: n.name)
        for module in MODULES
    }


NAMES = public_names()


def page_of(name):
    return f"python-api/{name.path}.md"


def on_config(config):
    lists = [{module: [{n.name: page_of(n)} for n in names]} for module, names in NAMES.items()]
    (reference,) = (part["Reference"] for part in config.nav if "Reference" in part)
    (entry,) = (entry for entry in reference if "Python API" in entry)
    entry["Python API"] = [{"Overview": INDEX}, *lists]


def on_files(files, config):
    for module, names in NAMES.items():
        for name in names:
            content = f"::: {name.path}\n"
            if module == "mercer.kernels" and name.name[0].isupper() and is_a_kernel(name):
                content += "    options: {inherited_members: false}\n\n"
                content += (
                    "It also has the methods of every [`Kernel`](mercer.kernels.Kernel.md).\n"
                )
            files.append(File.generated(config, page_of(name), content=content))


def is_a_kernel(name):
    return any(base.name == "Kernel" for base in name.mro())


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri != INDEX:
        return markdown
    for module, names in NAMES.items():
        markdown += f"\n\n## {module}\n\n| name | what it is |\n|---|---|\n"
        markdown += "".join(f"| [`{n.name}`]({page_of(n)}) | {summary(n)} |\n" for n in names)
    return markdown


def summary(name):
    if not name.docstring:
        raise PluginError(f"{name.path} is public, so it needs a docstring that is a plain string")
    return name.docstring.value.split("\n\n")[0].replace("\n", " ").replace("|", "\\|")
