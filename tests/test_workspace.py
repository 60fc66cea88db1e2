"""An engine that stays alive gives what a fresh one does, and redoes only what a change concerns."""

import gc
import shutil

import pytest

from benchmarks.edits import Editor
from ecreview.api import Easyconfig
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob
from ecreview.storage.memory import Reads
from tests.support import RELEASE, completed

SOFTWARE = ("SAMtools", "HTSlib", "BCFtools", "GSL", "bzip2", "XZ", "cURL", "zlib", "ncurses", "BEDTools", "BamTools")
GCC = "GCC-13.3.0"


def write(folder, name, version, code=""):
    path = folder / f"{name}-{version}-{GCC}.eb"
    path.write_text(completed(f"name = '{name}'\nversion = '{version}'\n{code}"))
    return path


def editor_of(paths, seed=0):
    return Editor(paths, seed, Cache.of_user())


def rules_found(editor, path):
    return {one.rule for one in editor.workspace.check(editor.present()).diagnostics if one.path == str(path)}


@pytest.mark.parametrize(("top", "seed"), [("site", 0), ("easybuild/easyconfigs", 1)])
def test_random_edits_end_where_a_fresh_run_does(tmp_path, top, seed):
    tree = tmp_path / top
    for name in (*SOFTWARE, "GCC", "GCCcore", "binutils", "foss"):
        shutil.copytree(RELEASE / name[0].lower() / name, tree / name[0].lower() / name)
    paths = [path for name in SOFTWARE for path in tree.glob(f"?/{name}/*-13.3.0.eb")]
    editor = editor_of([*sorted(paths), *sorted(tree.glob("b/bzip2/*.patch"))], seed)
    for _ in range(6):
        for _ in range(5):
            editor.edit()
            # Which files share the run is a change too.
            run = [target for target in editor.present() if editor.random.random() < 0.9]
            editor.workspace.check(run, with_edits=True)
        assert editor.differences(run) == []


def test_a_file_that_appears_outdates_only_those_that_missed_it(tmp_path):
    user = write(tmp_path, "user", "1", "dependencies = [('library', '2')]\n")
    editor = editor_of([user, write(tmp_path, "other", "1")])
    assert "unresolved-dependency" in rules_found(editor, user)
    library = write(tmp_path, "library", "2")
    assert ("name", library.name) in editor.workspace.facts_read_by(str(user))
    assert editor.workspace.changed(str(library)) == {str(user)}
    assert editor.workspace.facts_read_by(str(user)) is None
    assert "unresolved-dependency" not in rules_found(editor, user)
    editor.workspace.lay_over(str(library), None)
    assert "unresolved-dependency" in rules_found(editor, user)
    editor.workspace.lift(str(library))
    assert "unresolved-dependency" not in rules_found(editor, user)


def test_a_namesake_that_appears_outdates_new_software(tmp_path):
    new = write(tmp_path, "cog_wheel", "2")
    editor = editor_of([new, write(tmp_path, "other", "1")])
    assert "duplicate-software" not in rules_found(editor, new)
    assert editor.workspace.changed(str(write(tmp_path, "cogwheel", "1"))) == {str(new)}
    assert "duplicate-software" in rules_found(editor, new)


def test_a_remembered_answer_counts_as_read_by_each_who_asks(tmp_path):
    library = write(tmp_path, "library", "2")
    users = [write(tmp_path, name, "1", "dependencies = [('library', '2')]\n") for name in ("first", "second")]
    editor = editor_of(users)
    editor.workspace.check(editor.targets)
    assert editor.workspace.lay_over(str(library), Blob(b"# a remark\n" + library.read_bytes())) == set()
    needing = library.read_bytes() + b"dependencies = [('absent', '1')]\n"
    assert editor.workspace.lay_over(str(library), Blob(needing)) == set(map(str, users))


def test_a_changed_easyblock_is_read_again(tmp_path):
    code = "from easybuild.easyblocks.generic.configuremake import ConfigureMake\nclass Own(ConfigureMake):\n    pass\n"
    path = write(tmp_path, "user", "1", "easyblock = 'Own'\n")
    (tmp_path / "easyblocks").mkdir()
    (tmp_path / ".git").mkdir()
    editor = editor_of([path])
    assert "unknown-easyblock" in rules_found(editor, path)
    (tmp_path / "easyblocks" / "own.py").write_text(code)
    editor.workspace.changed(str(tmp_path / "easyblocks" / "own.py"))
    assert "unknown-easyblock" not in rules_found(editor, path)


def test_edits_leave_nothing_behind(tmp_path):
    path = write(tmp_path, "user", "1", "dependencies = [('zlib', '1.3.1')]\npreconfigopts = 'cmake '\n")
    editor, original = editor_of([path]), path.read_bytes()

    def alive_after(numbers):
        for number in numbers:
            editor.workspace.lay_over(str(path), Blob(original.replace(b"1.3.1", b"1.3.%d" % number)))
            editor.workspace.check(editor.targets, with_edits=True)
        gc.collect()
        return sum(isinstance(one, (Easyconfig, Reads)) for one in gc.get_objects())

    assert alive_after(range(10, 20)) == alive_after(range(20, 60))
