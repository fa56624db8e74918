"""The manual's examples run, and its links lead somewhere.

Each page runs top to bottom in an empty folder:

- a `yaml` block whose first line is `# NAME.yaml` is written to that file, and must be a model;
- any other `yaml` block must parse;
- a `text` block whose first line is `# NAME.csv` is written to that file, without that line;
- a `python` block is executed, and sees the names of the page's earlier blocks;
- each line of a `sh` block that starts with `sojourn ` is run, and must exit with 0;
- any other `text` block that follows a `sh` block, under the same heading, is part of its output.
  Only each line's words are looked for, since figures may differ between machines.
"""

import re
import shlex
import textwrap
import tomllib
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import sojourn
from sojourn.formats.yaml.reading import parse_yaml
from support import command

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def run_line(line):
    words, target = shlex.split(line, comments=True)[1:], None
    if words[-2:-1] == [">"]:
        words, target = words[:-2], words[-1]
    outcome = command(*words)
    assert outcome.status == 0, f"{line}\n{outcome.err}"
    if target:
        write(target, outcome.out)
    return outcome.out


def wording(text):
    """Without "to", since an interval's figures decide whether it is written with that or ±."""
    return " ".join(word for word in re.findall(r"[A-Za-z_]+", text) if word != "to")


def check_output(shown, printed):
    gone = [line for line in shown.splitlines() if wording(line) not in wording(printed)]
    assert gone == [], f"the command now prints:\n{printed}"


def run_block(language, text, names, printed):
    """Gives what a `sh` block printed. `printed` is that of the block before."""
    first, _, rest = text.partition("\n")
    if language == "yaml" and (named := re.fullmatch(r"# (\S+\.yaml)", first)):
        write(named[1], text)
        sojourn.load(named[1])
    elif language == "yaml":
        parse_yaml(text)
    elif language == "text" and (named := re.fullmatch(r"# (\S+\.csv)", first)):
        write(named[1], rest)
    elif language == "text" and printed:
        check_output(text, printed)
    elif language == "python":
        exec(compile(text, "<block>", "exec"), names)
    elif language == "sh":
        lines = text.replace("\\\n", "").splitlines()
        return "".join(run_line(line) for line in lines if line.startswith("sojourn "))
    return None


def run_page(page):
    names, printed = {"__name__": "__main__"}, None
    for token in tokens(page):
        if token.type == "heading_open":
            printed = None
        elif token.type == "fence":
            try:
                printed = run_block(token.info.strip(), token.content, names, printed)
            except Exception as error:
                error.add_note(f"in the block at {page}:{token.map[0] + 1}")
                raise


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [
        token.attrs.get("href") or token.attrs["src"]
        for token in inline
        if token.type in ("link_open", "image")
    ]


def anchors(page):
    """The headings as GitHub spells them in a link."""
    found = tokens(page)
    titles = [
        found[index + 1].content
        for index, token in enumerate(found)
        if token.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def is_broken(link, page):
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = page.parent / unquote(parts.path) if parts.path else page
    if not target.exists():
        return True
    return (
        bool(parts.fragment)
        and target.suffix == ".md"
        and unquote(parts.fragment) not in anchors(target)
    )


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page)


@each_page
def test_links_resolve(page):
    assert [link for link in links(page) if is_broken(link, page)] == []


def pages_in(navigation):
    if isinstance(navigation, str):
        return [navigation]
    parts = navigation.values() if isinstance(navigation, dict) else navigation
    return [page for part in parts for page in pages_in(part)]


def test_every_page_is_in_the_navigation_and_the_readme():
    readme, *manual = PAGES
    site = tomllib.loads((ROOT / "zensical.toml").read_text(encoding="utf-8"))["project"]
    assert sorted(ROOT / "docs" / page for page in pages_in(site["nav"])) == manual
    assert set(manual) - {ROOT / link for link in links(readme)} == set()


def test_the_tutorials_report_gives_the_model_that_made_it():
    fit = sojourn.fit(ROOT / "docs" / "calls.csv", target_wait="20s")
    assert fit.verdict.outcome == "fit"
    times = fit.model["Agents"].sample_service(100_000, rng=1)
    assert times.mean() == pytest.approx(4.5, rel=0.03)


def test_the_python_reference_has_every_public_name():
    text = (ROOT / "docs" / "reference" / "api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^::: .*\.(\w+)$", text, re.MULTILINE)) == sorted(sojourn.__all__)


@pytest.mark.parametrize(
    ("language", "text", "error"),
    [
        ("sh", "sojourn run missing.yaml  # no such file", AssertionError),
        ("yaml", "# model.yaml\nstations: {Desk: {servise: 1}}", sojourn.InputError),
        ("yaml", "servers: [1", sojourn.InputError),
        ("python", "1 / 0", ZeroDivisionError),
    ],
)
def test_a_wrong_example_fails_its_page(language, text, error, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("page.md", "1. In a list:\n\n" + textwrap.indent(f"```{language}\n{text}\n```\n", "   "))
    with pytest.raises(error, match=r"page\.md:3"):
        run_page(Path("page.md"))


def test_an_outdated_output_fails_its_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "```sh\nsojourn new --list\n```\n\n```text\nbank\n...\n{}\n```\n"
    write("page.md", page.format("call-centre"))
    run_page(Path("page.md"))
    write("page.md", page.format("post-office"))
    with pytest.raises(AssertionError, match="now prints"):
        run_page(Path("page.md"))


def test_a_wrong_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    write(
        page,
        "# The `run` key\n[a](page.md) [b](#the-run-key) [c](gone.md) [d](page.md#gone) [e](https://a.example)",
    )
    assert [link for link in links(page) if is_broken(link, page)] == ["gone.md", "page.md#gone"]
