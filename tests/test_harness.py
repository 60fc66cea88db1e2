"""`ecreview.testing`, as the author of a plug-in meets it."""

import subprocess
import sys

import pytest

from ecreview.api import Dependency, Easyconfig, Edit, Finding, Fix, PythonFile, Repository, Severity, Span, rule
from ecreview.testing import Found, cases, check, completed, fix
from tests.support import DEMO, PROJECT

BAD, GOOD = completed("maxparallel = 64  # measured\n"), completed("maxparallel = 16\n")
MODULE = '''\
from ecreview.api import *


@rule(Severity.WARNING)
def greedy(easyconfig: Easyconfig):
    """Too many jobs.

    The nodes have 16 cores.

    Bad:
        maxparallel = 64
    Good:
        maxparallel = 16
    """
    for setting in easyconfig.find("maxparallel"):
        value, source = setting.value, easyconfig.source
        if value.plain > 16:
            yield Finding(value, "Too many", fix=Fix.unsafe("Write 16", value.replace("16")))
'''


class PlugIn:
    """A package that is importable and not installed, with a bad and a good fixture."""

    def __init__(self, folder):
        self.folder = folder
        self.fixtures = folder / "fixtures" / "ours" / "greedy"
        self.fixtures.mkdir(parents=True)
        (self.fixtures / "many.eb").write_text(BAD)
        (self.fixtures / "good.eb").write_text(GOOD)
        (folder / "ours").mkdir()
        (folder / "ours" / "__init__.py").touch()

    def cases(self, old="", new=""):
        assert old in MODULE
        (self.folder / "ours" / "greedy.py").write_text(MODULE.replace(old, new))
        return {case.id: case for case in cases("ours", self.folder / "fixtures")}


@pytest.fixture
def plug_in(tmp_path, monkeypatch, knowledge):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("ECREVIEW_UPDATE", raising=False)
    yield PlugIn(tmp_path)
    for name in ("ours", "ours.greedy"):
        sys.modules.pop(name, None)


def complaint(case, **options):
    with pytest.raises(AssertionError) as caught:
        case.run(**options)
    return str(caught.value)


def test_the_example_tests_itself(knowledge):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"]
    result = subprocess.run(command, cwd=PROJECT / "examples" / "site-rules", capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "test_rule[site-rules/too-many-jobs/top-level.eb] PASSED" in result.stdout


def test_expected_files_are_written_compared_and_deleted(plug_in, monkeypatch):
    found = plug_in.cases()
    names = ["greedy/page", "greedy/examples", "greedy/good.eb", "greedy/many.eb", "strays"]
    assert list(map(str, found.values())) == [f"ours/{name}" for name in names]
    many, fixed = found["ours/greedy/many.eb"], plug_in.fixtures / "many.eb.fixed"
    assert "many.eb.findings is missing. If what follows is right, run the tests with ECREVIEW_UP" in complaint(many)

    many.run(update=True)
    for case in found.values():
        case.run()
    assert "many.eb:8:15: warning[greedy] Too many" in (plug_in.fixtures / "many.eb.findings").read_text()
    assert fixed.read_text() == BAD.replace("64", "16")

    fixed.write_text(BAD)
    assert "-maxparallel = 64  # measured\n+maxparallel = 16  # measured" in complaint(many)
    (plug_in.fixtures / "good.eb.fixed").write_text(GOOD)
    assert "good.eb.fixed is no longer called for" in complaint(found["ours/greedy/good.eb"])
    monkeypatch.setenv("ECREVIEW_UPDATE", "1")
    for case in found.values():
        case.run()
    assert fixed.read_text() == BAD.replace("64", "16")
    assert not (plug_in.fixtures / "good.eb.fixed").exists()


@pytest.mark.parametrize(
    ("old", "new", "case", "said"),
    [
        ('replace("16")', 'replace("(16")', "many.eb", '"Write 16" on line 8 leaves a file that does not parse'),
        ('replace("16")', 'replace("32")', "many.eb", "does not clear its finding"),
        ('replace("16")', 'replace("32")', "examples", "The Bad example `maxparallel = 64` of greedy: the fix"),
        ('value.replace("16")', "[Edit(source.line_span(8), '')]", "many.eb", "loses the comment `# measured`"),
        ("Finding(value,", "Finding(Span(*[source.content.index(b'64')] * 2),", "many.eb", "with Windows line ends"),
        ("value.plain > 16", "value.plain > '16'", "many.eb", "rule greedy crashed: TypeError"),
        ("Finding(value,", "Finding('here',", "many.eb", "takes its place first"),
        ("yield Finding(", "return Finding(", "many.eb", "must yield its findings"),
        ("value.plain > 16", "value.plain > 99", "many.eb", "finds nothing. If that is right, start its name with"),
        ("value.plain > 16", "value.plain > 99", "examples", "it has no finding. Mend the rule or the example"),
        ("value.plain > 16", "value.plain > 15", "good.eb", "it is named `good`, but has a finding"),
        ("  maxparallel = 16", "  maxparallel = 17", "examples", "The Good example `maxparallel = 17` of greedy: it"),
        ("  maxparallel = 16", "  maxparallel = (", "examples", "the file does not parse"),
        ("Too many jobs.", "Too many jobs", "page", "a summary, which ends in a full stop"),
        ("    The nodes have 16 cores.\n\n", "", "page", "a paragraph below the summary"),
        ("Good:", "Better:", "page", "below a line `Good:`"),
    ],
)
def test_a_fault_in_the_rule_is_explained(plug_in, old, new, case, said):
    assert said in complaint(plug_in.cases(old, new)[f"ours/greedy/{case}"], update=True)


def test_a_rule_may_not_take_the_name_of_an_installed_one(plug_in):
    page = plug_in.cases("def greedy", "def dummy_toolchain")["ours/dummy-toolchain/page"]
    assert "another name: ecreview_checks." in complaint(page)
    assert f"a file in {plug_in.fixtures.with_name('dummy-toolchain')} that it reports" in complaint(page)


def test_a_fault_in_the_fixtures_is_explained(plug_in):
    (plug_in.fixtures / "good-typo.eb").write_text("name = (\n")
    (plug_in.fixtures / "script.py").write_text("print(1)\n")
    (plug_in.fixtures / "renamed.eb.findings").touch()
    plug_in.fixtures.with_name("gready").mkdir()
    found = plug_in.cases()
    assert "does not parse (line 1" in complaint(found["ours/greedy/good-typo.eb"])
    assert "it is no hook file, easyblock or easystack" in complaint(found["ours/greedy/script.py"])
    assert "gready is named after no rule" in complaint(found["ours/strays"])
    assert "renamed.eb.findings belongs to no fixture" in complaint(found["ours/strays"])


def test_a_package_without_rules_is_no_success(plug_in):
    with pytest.raises(ValueError, match="ours has no rule"):
        plug_in.cases("@rule(Severity.WARNING)", "")


@rule(Severity.WARNING)
def missing_dependency(dependency: Dependency, easyconfig: Easyconfig, repository: Repository):
    if not repository.resolve(dependency.requirement, easyconfig.toolchain):
        yield Finding(
            dependency.version_value, "Not there", fix=Fix.safe("Take 2", dependency.version_value.replace("'2'"))
        )


def test_a_text_is_checked_and_fixed_among_other_files(knowledge):
    text = completed("toolchain = SYSTEM\ndependencies = [('lib', '1')]\n")
    files = {"l/lib/lib-2.eb": completed("name = 'lib'\nversion = '2'\ntoolchain = SYSTEM\n")}
    assert check(missing_dependency, text, files=files) == [Found(8, "'1'", Severity.WARNING, "Not there", "Take 2")]
    assert check(missing_dependency, text, files=files, site=True)
    assert fix(missing_dependency, text, files=files, unsafe=False) == text, "the rule calls it safe, and it is not"
    fixed = fix(missing_dependency, text, files=files)
    assert fixed == text.replace("'1')", "'2')")
    assert check(missing_dependency, fixed, files=files) == []
    with pytest.raises(AssertionError, match="does not clear its finding"):
        fix(missing_dependency, text)


def test_a_sites_easyblock_is_seen_as_in_a_run(knowledge):
    from ecreview_checks.parameters.unknown_easyblock import unknown_easyblock

    code = "from easybuild.easyblocks.generic.cmakemake import CMakeMake\nclass CMakeMaker(CMakeMake): ...\n"
    text = completed("easyblock = 'CMakeMaker'\n")
    assert check(unknown_easyblock, text, site=True)
    assert check(unknown_easyblock, text, site=True, files={"own.py": code}) == []


def test_the_name_tells_the_kind_of_file(knowledge):
    @rule(Severity.HINT)
    def any_hook(file: PythonFile):
        yield Finding(Span(4, 14), "A hook", fix=Fix.safe("Nothing", []))

    text = "def parse_hook(ec):\n    pass\n"
    assert check(any_hook, text, name="hooks.py") == [Found(1, "parse_hook", Severity.HINT, "A hook", None)]
    assert fix(any_hook, text, name="hooks.py") == text


def test_fixes_that_go_round_in_a_circle_are_refused(knowledge):
    @rule(Severity.WARNING)
    def restless(easyconfig: Easyconfig):
        """Each fix clears its finding, but both together only swap the values."""
        first, second = easyconfig.get("maxparallel"), easyconfig.get("parallel")
        if first.plain != second.plain:
            for one, other in ((first, second), (second, first)):
                yield Finding(one, "They differ", fix=Fix.unsafe("Agree", [Edit(one.span, other.code)]))

    with pytest.raises(AssertionError, match="the fixes of restless do not settle"):
        fix(restless, completed("maxparallel = 1\nparallel = 2\n"))


@pytest.mark.parametrize(
    ("arguments", "error", "said"),
    [
        ({"text": "name = ("}, AssertionError, "does not parse"),
        ({"name": "notes.txt"}, ValueError, "checks no file named notes.txt"),
        ({"files": {"a/../b.eb": ""}}, ValueError, "Give a relative path without"),
        ({"rule": "dummy-toolchain"}, TypeError, "is no rule"),
    ],
)
def test_a_text_that_the_rule_would_never_see_is_refused(knowledge, arguments, error, said):
    with pytest.raises(error, match=said):
        check(**{"rule": missing_dependency, "text": GOOD, **arguments})


def test_the_harness_needs_no_pytest_and_a_run_no_harness(ecreview, tmp_path):
    code = "import sys, ecreview.testing; sys.exit('pytest' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    (tmp_path / DEMO).write_text(BAD)
    imports = ecreview("check", "--diff", env={"PYTHONVERBOSE": "1"}).stderr
    assert "import 'ecreview.engine.checker'" in imports
    assert "import 'ecreview.testing" not in imports
