"""The manual's examples run, and every relative link resolves."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import matplotlib.pyplot as plt
import mistune

from check_released import PYTHON_BLOCK
from dtviz.cli.lab import list_course_files
from tests.setup.course import EXERCISES, LESSONS, PAGES, ROOT, parametrize_paths, read_notebook

render_markdown = mistune.create_markdown(escape=False, plugins=["table", "math"])


class LinkParser(HTMLParser):
    """Collects the links and the anchors of a Markdown page or a notebook."""

    def __init__(self, path):
        super().__init__()
        self.links, self.anchors, self._heading = [], set(), None
        self._in_notebook = path.suffix == ".ipynb"
        if self._in_notebook:
            cells = read_notebook(path).cells
            texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
        else:
            texts = [path.read_text()]
        for text in texts:
            self.feed(render_markdown(text))

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.anchors |= {value for name, value in attributes if name == "id"}
        if re.fullmatch(r"h\d", tag):
            self._heading = ""

    def handle_data(self, text):
        if self._heading is not None:
            self._heading += text

    def handle_endtag(self, tag):
        if re.fullmatch(r"h\d", tag):
            github_slug = re.sub(r"[^\w\- ]", "", self._heading.lower())
            name = self._heading if self._in_notebook else github_slug
            self.anchors.add(name.replace(" ", "-"))
            self._heading = None


def find_broken_links(path, exists):
    def is_resolvable(link):
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        if link.fragment and target.suffix in (".md", ".ipynb"):
            return exists(target) and unquote(link.fragment) in LinkParser(target).anchors
        return exists(target)

    links = map(urlsplit, LinkParser(path).links)
    return [link.geturl() for link in links if not (link.scheme or is_resolvable(link))]


@parametrize_paths(PAGES)
def test_links_in_docs_resolve(path):
    assert find_broken_links(path, lambda target: target.exists()) == []


@parametrize_paths(LESSONS + EXERCISES)
def test_links_in_notebook_resolve_in_the_students_copy(path):
    files = {ROOT / file for file in list_course_files(ROOT)}
    assert find_broken_links(path, files.__contains__) == []


def test_broken_link_is_detected(tmp_path):
    page = tmp_path.resolve() / "a page.md"
    page.write_bytes(
        b"# Gain, again\n[a](a%20page.md#gain-again) [b](#loss) ![c](gone.png) `x[0](y)` "
        b"[d](https://example.org/)"
    )
    assert find_broken_links(page, lambda target: target.exists()) == ["#loss", "gone.png"]


@parametrize_paths([page for page in PAGES if PYTHON_BLOCK.search(page.read_text())])
def test_examples_in_docs_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: None)
    text, namespace = path.read_text(), {"__name__": "__main__"}
    for block in PYTHON_BLOCK.finditer(text):
        code = re.sub(f"(?m)^{block[1]}", "", block[2])
        padding = "\n" * text.count("\n", 0, block.start(2))  # for line numbers in tracebacks
        exec(compile(padding + code, path, "exec"), namespace)
    plt.close("all")
