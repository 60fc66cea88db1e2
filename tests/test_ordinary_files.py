"""Files as people really save them, files past the limits, and a machine that misbehaves."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support import DEMO, ECREVIEW, LARGE_RUN, completed, released_easyconfigs

TEXT = completed("local_note = 'é 漢'; dependencies = [('CUDA', '12.6.0', '', True)]  # naïve\n")
ONE_RULE = ("--select", "dummy-toolchain,syntax-error")


def findings(result):
    return json.loads(result.stdout)["findings"]


def places(result):
    return [(one["rule"], one["line"], one["column"]) for one in findings(result)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n", 3),
        lambda text: text.replace(" = ", "\t=\t"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["plain", "crlf", "mixed", "tabs", "no-final-newline"],
)
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_same_finding_and_a_fix_that_keeps_the_rest(ecreview, tmp_path, saved, locale):
    path = tmp_path / "my étude" / DEMO
    path.parent.mkdir()
    path.write_bytes(saved(TEXT).encode())
    environment = {"LC_ALL": locale, "LANG": locale}
    assert places(ecreview("check", *ONE_RULE, "--format", "json", env=environment)) == [("dummy-toolchain", 8, 60)]
    assert f"my étude/{DEMO}:8:60" in ecreview("check", *ONE_RULE, env=environment).stdout
    assert ecreview("check", *ONE_RULE, "--fix", env=environment).returncode == 0
    assert path.read_bytes() == saved(TEXT.replace("True", "SYSTEM")).encode()


def test_fix_keeps_links_and_the_mode(ecreview, tmp_path):
    real, link = tmp_path / "real.eb", tmp_path / DEMO
    real.write_text(TEXT, encoding="utf-8")
    real.chmod(0o640)
    link.symlink_to(real.name)
    assert ecreview("check", *ONE_RULE, "--fix").returncode == 0
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert "SYSTEM" in real.read_text(encoding="utf-8")


def test_a_byte_order_mark_adds_one_finding(ecreview, tmp_path):
    (tmp_path / DEMO).write_bytes(TEXT.encode())
    clean = findings(ecreview("check", "--profile", "strict", "--format", "json"))
    (tmp_path / DEMO).write_bytes(TEXT.encode("utf-8-sig"))
    marked = findings(ecreview("check", "--profile", "strict", "--format", "json"))
    assert [one["rule"] for one in marked if one not in clean] == ["syntax-error"]
    assert len(marked) == len(clean) + 1


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))


BROKEN = {
    "latin-1": ("name = 'é'\n".encode("latin-1"), "syntax-error", "not UTF-8"),
    "utf-16": ("name = 'a'\n".encode("utf-16"), "syntax-error", "UTF-16"),
    "conflict": (b"<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n", "syntax-error", "conflict marker"),
    "nul": (b"name = 'a'\0\n", "syntax-error", "NUL byte"),
    "empty": (b"", "syntax-error", "empty"),
    "curly-quotes": ("name = \u201ca\u201d\n".encode(), "syntax-error", "word processor"),
    "repetition": (b"x = 'a' * 10**12\n", "limit-exceeded", "characters"),
    "list-repetition": (b"x = [0] * 10**12\n", "limit-exceeded", "steps"),
    "power": (b"x = 9**9**9\n", "limit-exceeded", "bits"),
    "shift": (b"x = 1 << 10**12\n", "limit-exceeded", "bits"),
    "padding": (b"x = '%9999999999s' % 'a'\n", "limit-exceeded", "characters"),
    "format-padding": (b"x = '{:{}}'.format('a', 10**11)\n", "limit-exceeded", "characters"),
    "f-string-padding": (b"x = f'{1:>99999999999}'\n", "limit-exceeded", "characters"),
    "replacing": (b"x = 'a' * 10**6\nx = x.replace('a', x)\n", "limit-exceeded", "characters"),
    "doubling": (b"x = 'a'\n" + b"x = x + x\n" * 64, "limit-exceeded", "characters"),
    "doubling-lists": (b"x = ['a']\n" + b"x = [x, x]\n" * 40, "limit-exceeded", "steps"),
    "holds-itself": (b"x = []\nx.append(x)\n", "limit-exceeded", "nested"),
    "templates": (
        b"name = 'a' * 10**6\nversion = '1'\nversionsuffix = '%(name)s' * 10**5\n",
        "limit-exceeded",
        "characters",
    ),
    "endless": (b"while True:\n    pass\n", "limit-exceeded", "steps"),
    "range": (b"x = [i for i in range(10**12)]\n", "limit-exceeded", "steps"),
    "brackets": (b"x = " + b"[" * 5000 + b"]" * 5000, "limit-exceeded", "deep"),
    "sum": (b"x = " + b" + ".join([b"1"] * 20000), "limit-exceeded", "deep"),
    "sum-in-f-string": (b"x = f'{" + b"+".join([b"1"] * 200000) + b"}'", "limit-exceeded", "deep"),
    "large": (None, "limit-exceeded", "larger than"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_one_finding_names_the_cause_and_other_files_are_checked(ecreview, tmp_path, kind):
    content, rule, cause = BROKEN[kind]
    (tmp_path / "broken.eb").write_bytes(b"# comment\n" * 9_000_000 if content is None else content)
    (tmp_path / DEMO).write_bytes(TEXT.encode())
    result = ecreview("check", "--profile", "strict", "--format", "json", preexec_fn=limit_memory)
    assert (result.returncode, result.stderr) == (1, "")
    (finding,) = [one for one in findings(result) if one["path"] == "broken.eb"]
    assert (finding["rule"], cause in finding["message"]) == (rule, True)
    assert "dummy-toolchain" in [one["rule"] for one in findings(result)]
    (tmp_path / "broken.eb").unlink()


def test_libcst_never_sees_what_is_too_deep_for_it(ecreview, tmp_path):
    text = completed(
        "# Its class.\nmoduleclass = 'tools'\n# Its options.\nconfigopts = " + "(" * 150 + "'a'" + ")" * 150 + "\n"
    )
    (tmp_path / DEMO).write_text(text)
    result = ecreview("check", "--select", "parameter-order", "--fix")
    assert (result.returncode, (tmp_path / DEMO).read_text()) == (1, text)
    assert result.stderr.endswith("is not made: an expression is more than 50 brackets or 250 operators deep.\n")


def test_a_full_disk_leaves_the_old_file(ecreview, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (tmp_path / DEMO).write_bytes(TEXT.encode())
    result = ecreview("check", *ONE_RULE, "--fix", preexec_fn=fill_disk, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (result.returncode, "cannot be written" in result.stderr) == (2, True)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(DEMO, TEXT.encode())]


def run_with_fault(tmp_path, fault):
    """Run the real command in a process whose system calls have been tampered with."""
    (tmp_path / DEMO).write_bytes(TEXT.encode())
    program = f"import builtins, os, signal\n{fault}\nfrom ecreview.cli.main import main\nmain()"
    command = [sys.executable, "-c", program, "check", *ONE_RULE, "--fix"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


def test_a_kill_while_writing_leaves_the_old_file(knowledge, tmp_path):
    result = run_with_fault(tmp_path, "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)")
    assert (result.returncode, (tmp_path / DEMO).read_bytes()) == (-signal.SIGKILL, TEXT.encode())


def test_ctrl_c_while_writing_is_quiet_and_leaves_no_litter(knowledge, tmp_path):
    fault = "signal.signal(signal.SIGINT, signal.default_int_handler)\nos.fsync = lambda _: signal.raise_signal(2)"
    result = run_with_fault(tmp_path, fault)
    assert (result.returncode, result.stderr) == (130, "")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(DEMO, TEXT.encode())]


def test_a_read_only_folder_leaves_the_old_file(ecreview, tmp_path):
    (tmp_path / DEMO).write_bytes(TEXT.encode())
    tmp_path.chmod(0o555)
    # Root may write anywhere, unless it gives that capability up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*unprivileged, ECREVIEW, "check", *ONE_RULE, "--fix"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    tmp_path.chmod(0o755)
    assert (result.returncode, "cannot be written" in result.stderr) == (2, True)
    assert (tmp_path / DEMO).read_bytes() == TEXT.encode()


def test_a_closed_pipe_is_quiet(knowledge, tmp_path):
    (tmp_path / DEMO).write_bytes(TEXT.encode())
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([ECREVIEW, "check"], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_no_state_of_the_cache_changes_a_result(ecreview, tmp_path):
    tree, cache = tmp_path / "tree", tmp_path / "cache"
    tree.mkdir()
    for path in released_easyconfigs()[:LARGE_RUN]:
        shutil.copy(path, tree)
    (tree / DEMO).write_bytes(TEXT.encode())
    arguments = ["check", "--format", "json", "--select", "dummy-toolchain,hardcoded-toolchain,parameter-order"]

    def output(*more, folder=cache):
        result = ecreview(*arguments, *more, cwd=tree, env={"ECREVIEW_CACHE_DIR": str(folder)})
        assert result.returncode == 1, result.stderr
        return result.stdout

    expected = output("--no-cache", "--jobs", "1")
    assert not cache.exists()
    environment = {**os.environ, "ECREVIEW_CACHE_DIR": str(cache)}
    rivals = [subprocess.Popen([ECREVIEW, *arguments], cwd=tree, env=environment, stdout=subprocess.PIPE) for _ in "ab"]
    assert [rival.communicate()[0].decode() for rival in rivals] == [expected] * 2
    assert list(cache.glob("results-*"))
    assert output() == expected
    for entry in cache.iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"SYSTEM", b"SYSTEN")[:-1])
    assert output() == expected
    assert output(folder=tree / DEMO / "cannot-exist") == expected

    # The same size and time stamp, as after a quick edit or a restore from a backup.
    stamp = (tree / DEMO).stat()
    (tree / DEMO).write_bytes(TEXT.replace("True", "None").encode())
    os.utime(tree / DEMO, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert DEMO in expected
    assert DEMO not in output()
