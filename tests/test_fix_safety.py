"""Safe fixes change nothing that is built: on released files, and on files shuffled and laid out anew."""

import ast
import random
import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.fixing import fix_files
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from tests.support import NEEDS_LMOD, PROJECT, RELEASE, eb_command, released_easyconfigs

LAYOUT_RULES = ("parameter-order", "list-layout", "blank-lines", "line-too-long", "trailing-whitespace", "code-style")
SMALL_FILES = [path for path in random.Random(1).sample(released_easyconfigs(), 300) if path.stat().st_size < 4000]


@NEEDS_LMOD
@pytest.mark.parametrize("options", [[], ["--unsafe"]], ids=["safe", "unsafe"])
def test_a_sample_of_the_release(options):
    command = [sys.executable, "-m", "benchmarks.fixes", "--sample", "80", *options]
    result = subprocess.run(command, cwd=PROJECT, env=eb_command()[1], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(result.stdout.split()[-5]) > 20, "hardly any file changed"


def rewritten(text, chance):
    """Some statements moved, some put on one line, each with a comment that names it."""
    statements = ast.parse(text).body
    for _ in range(chance.randrange(4)):
        statements.insert(chance.randrange(len(statements)), statements.pop(chance.randrange(len(statements))))
    lines = ["# header\n"]
    for number, statement in enumerate(statements):
        code = ast.unparse(statement) if chance.random() < 0.4 else ast.get_source_segment(text, statement)
        lines.append("\n" * chance.randrange(3) + f"# about {number}\n{code}" + " " * chance.randrange(2))
    return "\n".join(lines).replace("\n", chance.choice(["\n", "\r\n"])) + chance.choice(["", "\n"])


def meaning(content, knowledge):
    """The values, and for each comment of `rewritten` the statement below it."""
    easyconfig = Easyconfig(ParsedFile(SourceFile("demo.eb", content)), knowledge)
    body = easyconfig.tree.body
    below = {
        comment.text: ast.dump(next(statement for statement in body if statement.lineno > comment.line))
        for comment in easyconfig.source.comments
        if comment.text.startswith("# about") and comment.text != "# about 0"  # that one is part of the header
    }
    return {name: value.plain for name, value in easyconfig.variables.items()}, below, bool(easyconfig.problems)


@pytest.fixture(scope="module")
def checker(knowledge):
    repository = Repository([], knowledge, Files(), Cache(None))
    return Checker(Selection(discover_rules(), Settings(profile="strict", select=LAYOUT_RULES)), repository)


@settings(max_examples=120)
@given(st.sampled_from(SMALL_FILES), st.integers(0, 10**6))
@example(RELEASE / "d/dm-control/dm-control-1.0.18-foss-2023a.eb", 1500)  # the first statement moves down
@example(RELEASE / "t/tqdm/tqdm-4.67.3-GCCcore-15.2.0.eb", 495185)  # two statements move to the top
@example(RELEASE / "o/onedrive/onedrive-2.4.21-GCCcore-11.3.0.eb", 72430)  # a move to just below a moved statement
@example(RELEASE / "g/giflib/giflib-5.2.1-GCCcore-12.2.0.eb", 10000)  # the second statement has to move as well
@example(RELEASE / "n/ngtcp2/ngtcp2-1.5.0-GCC-12.3.0.eb", 635)  # of those that belong together, one cannot move
def test_shuffled_and_re_laid_out_files(checker, knowledge, path, seed):
    content = rewritten(path.read_text(encoding="utf-8"), random.Random(seed)).encode()
    target = Target(str(path), path.name, Settings(), Tree(Root(str(RELEASE)), True))
    values, comments, has_problems = meaning(content, knowledge)
    changes, _, failures = fix_files(checker, [(target, SourceFile(str(path), content))], unsafe=False)
    assert not failures
    for change in changes if not has_problems else ():
        assert meaning(change.after.content, knowledge) == (values, comments, False)
        again = fix_files(checker, [(target, SourceFile(str(path), change.after.content))], unsafe=False)
        assert (again.changes, again.failures) == ([], [])
