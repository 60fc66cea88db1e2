"""What a review proposes for the last lines of a file, applied as its reader would apply it."""

import json
import subprocess

import pytest
from markdown_it import MarkdownIt

from ecreview.syntax.source import SourceFile
from tests.git_repository import easyconfig
from tests.strict_github import committed, suggestion_in

BODY = easyconfig().rstrip()
# How a file ends, and how it ends after each proposal alone.
ENDINGS = {
    "": {"\n"},
    "  # why": {"  # why\n"},
    " ": {"", " \n"},
    "\n\n": {"\n"},
    "\n\n\n\n": {"\n"},
    "\n ": {"\n", "\n \n"},
    "\nlocal_a=1": {"\nlocal_a = 1", "\nlocal_a=1\n"},
    "\nlocal_a=1 \n\n": {"\nlocal_a = 1\n\n", "\nlocal_a=1 \n"},
    "\npatches = []": {"\n", "\npatches = []\n"},
}


def results_of(comment, content, folder):
    if suggestion_in(comment) is not None:
        yield committed(content, comment).decode()
    for block in MarkdownIt().parse(comment["body"]):
        if block.info == "diff":
            (folder / "copy").write_text(SourceFile("copy", content).text)
            patch = f"--- copy\n+++ copy\n{block.content}"
            subprocess.run(["patch", "--fuzz=0", "--batch", "copy"], input=patch, text=True, cwd=folder, check=True)
            yield (folder / "copy").read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_each_proposal_gives_the_right_ending(ecreview, tmp_path, newline):
    for ending, expected in ENDINGS.items():
        content = (BODY + ending).replace("\n", newline).encode()
        (tmp_path / "a.eb").write_bytes(content)
        rules = "code-style,trailing-whitespace,empty-parameter"
        comments = json.loads(ecreview("check", "--select", rules, "--format", "github-review").stdout)["comments"]
        results = {text.removeprefix(BODY) for one in comments for text in results_of(one, content, tmp_path)}
        if newline == "\r\n":  # no suggestion can carry a CR, and only suggestions are merged
            assert not any(suggestion_in(one) is not None for one in comments)
            expected = {"\nlocal_a = 1 \n\n", "\nlocal_a=1\n\n", "\nlocal_a=1 \n"} if "=1 " in ending else expected
        assert results == expected, repr(ending)
