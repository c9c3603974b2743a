"""The code in the README and in docs/ runs, and prints what its page says.

- A page's `python` blocks run in order and share their names, in a folder that holds a copy of
  examples/. A comment `# → text` states a line of output.
- A `sh` block of `mercer` commands runs too if it names examples/data. These come first, so the
  page's Python finds the files that they write.
- `<!-- not run: REASON -->` on the line before a block exempts it.

With `--basetemp=FOLDER`, pytest leaves there the pictures that the pages draw.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mercer

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .+? -->\n)?```(\w*)[^\n]*\n(.*?)^```$", re.S | re.M)


def blocks(page, language):
    """Each block, after as many blank lines as give it the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    found = (block for block in BLOCK.finditer(text) if block[2] == language and not block[1])
    return ["\n" * text.count("\n", 0, block.start(3)) + block[3] for block in found]


def sessions(page):
    """The words of each command, for each block that needs nothing but the example data."""
    texts = (block.replace("\\\n", "") for block in blocks(page, "sh") if "examples/data" in block)
    split = ([shlex.split(line, comments=True) for line in text.splitlines()] for text in texts)
    found = ([words for words in lines if words] for lines in split)
    return [lines for lines in found if all(words[0] in ("mercer", "cd") for words in lines)]


def pages_with(find):
    return pytest.mark.parametrize("page", list(filter(find, PAGES)), ids=lambda page: page.stem)


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(mercer.__file__).parents[1]))


def run_commands(session):
    folder = Path.cwd()
    for words in session:
        if words[0] == "cd":
            folder /= words[1]
            continue
        done = subprocess.run([sys.executable, "-m", *words], cwd=folder, capture_output=True)
        assert done.returncode == 0, f"{shlex.join(words)}\n{done.stderr.decode()}"


@pages_with(lambda page: sessions(page) or blocks(page, "python"))
def test_code(page, capsys):
    for session in sessions(page):
        run_commands(session)
    names = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
        printed, stated = capsys.readouterr().out.splitlines(), re.findall("# → (.*)", block)
        if stated:
            assert printed == stated


@pages_with(bool)
def test_links_lead_to_files(page):
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_front_page_links_to_every_page():
    """`mkdocs build --strict` does the same for the site's navigation, and checks the anchors."""
    front = (ROOT / "docs/index.md").read_text(encoding="utf-8")
    names = {page.name for page in ROOT.glob("docs/*.md")} - {"index.md"}
    assert names - set(re.findall(r"\]\(([^)#]+)", front)) == set()
