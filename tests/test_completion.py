"""Shell completion: through the protocol that the shells' scripts speak, and in the shells that are installed."""

import os
import pty
import shutil
import subprocess

import pytest

from ecreview.cli.commands import FORMATS
from tests.support import ECREVIEW

PLUG_IN = '''
from ecreview.api import Easyconfig, Finding, Severity, rule

print("A plug-in that talks.")
open("imported", "w").close()

@rule(Severity.WARNING)
def trial_by_fire(easyconfig: Easyconfig):
    """Hot, and \\x1b[2Jloud."""
    yield Finding(easyconfig.get("name"), "Hot")
'''
COMPLETED_LINES = {
    "ru": "rules",
    "check --unsa": "check --unsafe-fixes",
    "check --select layout,dummy-t": "check --select layout,dummy-toolchain",
    "check --select=layout,dummy-t": "check --select=layout,dummy-toolchain",
    "check --format=sa": "check --format=sarif",
    "check --format=json dem": "check --format=json demo.eb",
    "check --config=fa": "check --config=fable.toml",
}


@pytest.fixture
def ask(ecreview):
    """The lines of the answer to Tab at the end of the line, whose words are split at spaces."""

    def run(line, shell="bash", exit_code=0, **environment):
        words = ["ecreview", *line.split(" ")]
        place = words[-1] if shell == "fish" else str(len(words) - 1)
        request = {"_ECREVIEW_COMPLETE": f"{shell}_complete", "COMP_WORDS": " ".join(words), "COMP_CWORD": place}
        result = ecreview(env={**request, **environment}, errors="surrogateescape")
        assert (result.returncode, result.stderr) == (exit_code, "")
        return result.stdout.strip().splitlines()

    return run


@pytest.fixture
def plug_in(tmp_path):
    """The module of a plug-in that is registered as pip would register it, and the search path that has it."""
    packages = tmp_path / ".packages"
    info = packages / "trial-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: trial\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ecreview.checks]\ntrial = trial\n")
    (packages / "trial.py").write_text(PLUG_IN)
    (packages / "__pycache__").mkdir()  # or the first import changes the folder, which looks like an installation
    return packages / "trial.py", os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))


@pytest.mark.parametrize(
    ("line", "candidates"),
    [
        ("", ["check", "find", "port", "rules", "server", "show"]),
        ("find numpy --in 2025", ["2025b", "2025a"]),
        ("find numpy --in sy", ["system"]),
        ("find numpy --in foss/2025", ["foss/2025a", "foss/2025b"]),
        ("find numpy --format j", ["json"]),
        ("--v", ["--version"]),
        ("check --f", ["--fix", "--format", "--fail-on", "--fetch", "--force-exclude"]),
        ("check --select layout --sel", ["--select"]),
        ("check --profile s", ["site", "strict"]),
        ("check --format ", list(FORMATS)),
        ("check --format = sa", ["sarif"]),
        ("check --select dummy-t", ["dummy-toolchain"]),
        ("check --ignore layo", ["layout"]),
        ("check --extend-select cuda,layo", ["cuda,layout"]),
        ("check --select layout,layo", []),
        ("check --help --jobs 0 --select , --profile st", ["strict"]),
        ("check --base ", []),
        ("rules dummy-t", ["dummy-toolchain"]),
        ("rules layo", ["layout"]),
        ("rules layout layo", []),
    ],
)
def test_words(ask, line, candidates):
    assert ask(line) == [f"plain,{one}" for one in candidates]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("check a.eb --fix de", "file,de"),
        ("check -- -de", "file,-de"),
        ("check caf\udce9", "file,caf\udce9"),
        ("show de", "file,de"),
        ("check --config de", "file,de"),
        ("check --baseline de", "file,de"),
        ("check --robot-paths de", "dir,de"),
    ],
)
def test_paths_are_left_to_the_shell(ask, line, answer):
    assert ask(line) == [answer]


def test_a_plug_ins_rules_are_offered_and_then_come_from_the_cache(ask, plug_in, tmp_path):
    _, path = plug_in
    assert ask("rules trial", PYTHONPATH=path) == ["plain,trial", "plain,trial-by-fire"]
    (tmp_path / "imported").unlink()
    summary = "Hot, and \ufffd[2Jloud."
    assert ask("check --select cuda,trial-", "zsh", PYTHONPATH=path) == ["plain", "cuda,trial-by-fire", summary]
    assert ask("check --select cuda,trial-", "fish", PYTHONPATH=path) == [f"plain,cuda,trial-by-fire\t{summary}"]
    assert not (tmp_path / "imported").exists()


def test_a_broken_plug_in_is_silent_and_costs_only_the_rules(ask, plug_in):
    module, path = plug_in
    module.write_text("1 / 0")
    assert ask("rules ", exit_code=1, PYTHONPATH=path) == []
    assert ask("check --profile u", PYTHONPATH=path) == ["plain,upstream"]


def test_another_shell_gets_advice(ecreview):
    result = ecreview(env={"_ECREVIEW_COMPLETE": "tcsh_source"})
    assert (result.returncode, result.stdout) == (2, "")
    assert "bash_source, zsh_source or fish_source" in result.stderr


@pytest.fixture
def in_shell(tmp_path):
    def run(shell, *arguments, **options):
        if not shutil.which(shell):
            pytest.skip(f"{shell} is not installed")
        for name in ("demo.eb", "fable.toml"):
            (tmp_path / name).touch()
        path = os.pathsep.join([os.path.dirname(ECREVIEW), os.environ["PATH"]])
        environment = {**os.environ, "PATH": path, "HOME": str(tmp_path), "TERM": "dumb"}
        options.update(cwd=tmp_path, env=environment, start_new_session=True, timeout=120, check=True)
        return subprocess.run([shell, *arguments], **options)

    return run


@pytest.mark.parametrize(
    ("shell", "flag", "setup"),
    [("bash", "--norc", ":"), ("zsh", "--no-rcs", "autoload -U compinit; compinit -u -D")],
    ids=["bash", "zsh"],
)
def test_pressing_tab(in_shell, tmp_path, shell, flag, setup):
    keys = [
        setup,
        f'eval "$(_ECREVIEW_COMPLETE={shell}_source ecreview)"',
        'ecreview() { echo "$*" >> .entered; }',
        *(f"ecreview {line}\t" for line in COMPLETED_LINES),
        "exit\n",
    ]
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as typist, open(terminal, "wb") as screen:
        typist.write("\n".join(keys).encode())
        in_shell(shell, flag, "-i", stdin=screen, capture_output=True)
    assert (tmp_path / ".entered").read_text().splitlines() == list(COMPLETED_LINES.values())


def test_fish(in_shell):
    script = "_ECREVIEW_COMPLETE=fish_source ecreview | source; for line in $argv; complete -C $line; end"
    lines = [f"ecreview {line}" for line in COMPLETED_LINES]
    result = in_shell("fish", "--no-config", "-c", script, *lines, capture_output=True, text=True)
    offered = [line.partition("\t")[0] for line in result.stdout.splitlines()]
    assert (offered, result.stderr) == ([line.split()[-1] for line in COMPLETED_LINES.values()], "")
