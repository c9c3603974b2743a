"""A MkDocs hook for links that leave docs/, which work in the repository but not in the site.

The Markdown files in `PAGES` become pages of the site. A link to any other file is shown as that
file's path. python/tests/test_docs.py checks that every such file exists.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
PAGES = {"CONTRIBUTING.md": "contributing.md", "examples/data/README.md": "example-data.md"}
SOURCES = {page: source for source, page in PAGES.items()}

# Code comes first, so that text such as `f[0](x)` is not taken for a link.
CODE_OR_LINK = re.compile(
    r"(?P<ticks>`+).+?(?P=ticks)"
    r"|\[(?P<text>[^\[\]]+)\]\((?P<target>[^):#]+)(?P<anchor>#[^)]*)?\)",
    re.DOTALL,
)


def on_files(files, config):
    for source, page in PAGES.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / source)))


def on_page_markdown(markdown, page, **_):
    here = posixpath.dirname(page.file.src_uri)
    folder = posixpath.dirname(SOURCES.get(page.file.src_uri, f"docs/{page.file.src_uri}"))

    def rewrite(link):
        if link["ticks"]:
            return link[0]
        text, path = link["text"], posixpath.normpath(posixpath.join(folder, link["target"]))
        if path in PAGES or path.startswith("docs/"):
            target = posixpath.relpath(PAGES.get(path, path.removeprefix("docs/")), here or ".")
            return f"[{text}]({target}{link['anchor'] or ''})"
        return f"`{path}`" if path.endswith(text.strip("`/")) else f"{text} (`{path}`)"

    return CODE_OR_LINK.sub(rewrite, markdown)
