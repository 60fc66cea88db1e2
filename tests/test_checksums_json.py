"""`checksums.json`: an error where the real EasyBuild cannot use it, and only there."""

import hashlib
import json
import subprocess
import sys

import pytest

from tests.support import NEEDS_LMOD, completed, eb_command

SOURCE, DIGEST = "demo-1.0.tar.gz", hashlib.sha256(b"source").hexdigest()
GOOD = json.dumps({SOURCE: DIGEST})
CONTENTS = {
    "good": GOOD.encode(),
    "keyed": json.dumps({SOURCE: {SOURCE: DIGEST}, "other.zip": 3}).encode(),
    "listed": json.dumps({SOURCE: [DIGEST]}).encode(),
    "comma": GOOD.replace("}", ",}").encode(),
    "empty": b"",
    "mark": GOOD.encode("utf-8-sig"),
    "wide": GOOD.encode("utf-16"),
    "latin": GOOD.replace("{", '{"é": null, ').encode("latin-1"),
    "list": f"[{GOOD}]".encode(),
    "null": b"null",
    "deep": b"[" * 100_000,
    "number": json.dumps({SOURCE: 3}).encode(),
    "alternatives": json.dumps({SOURCE: [DIGEST, "0" * 64]}).encode(),
}
CHECKSUMS = {"absent": "", "none": "checksums = [None]\n", "own": f"checksums = ['{DIGEST}']\n"}
# As `eb` does it, for many files in one process.
VERIFY = """
import sys
from easybuild.tools.options import set_up_configuration
set_up_configuration(args=sys.argv[1:], silent=True)
from easybuild.framework.easyblock import EasyBlock
from easybuild.framework.easyconfig.easyconfig import EasyConfig
for path in sys.stdin.read().split():
    block = EasyBlock(EasyConfig(path))
    try:
        block.fetch_sources()
        block.checksum_step()
    except Exception:
        print(path)
"""


@NEEDS_LMOD
def test_it_is_an_error_just_where_easybuild_stops(ecreview, tmp_path):
    paths = []
    for name, content in CONTENTS.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "checksums.json").write_bytes(content)
        (tmp_path / name / SOURCE).write_bytes(b"source")
        for kind, line in CHECKSUMS.items():
            paths.append(f"{name}/{kind}.eb")
            (tmp_path / paths[-1]).write_text(completed(f"toolchain = SYSTEM\nsources = [SOURCE_TAR_GZ]\n{line}"))
    command, environment = eb_command(f"--prefix={tmp_path / 'eb'}", f"--tmpdir={tmp_path}")
    options = {"cwd": tmp_path, "env": environment, "input": " ".join(paths), "text": True}
    refused = subprocess.check_output([sys.executable, "-c", VERIFY, *command[1:]], **options).split()
    found = json.loads(ecreview("check", "--profile", "site", "--format", "json", *paths).stdout)["findings"]
    reported = [one["path"] for one in found if one["severity"] == "error" and "checksums.json" in one["message"]]
    assert sorted(reported) == sorted(refused)
    assert len(refused) == 2 * (len(CONTENTS) - 3)


@pytest.mark.parametrize(
    "snippet",
    [
        f"sources = [SOURCE_TAR_GZ, 'b.zip']\nchecksums = ['{DIGEST}']\n",
        "easyblock = 'PythonBundle'\nexts_list = [('alpha', '1.0'), ('beta', '1.0')]\n",
        "easyblock = 'Bundle'\ndefault_easyblock = 'Binary'\ncomponents = [('a', '1', {'sources': ['a.zip']})]\n",
        "deprecated = 'old'\nsources = [SOURCE_TAR_GZ]\n",
    ],
)
def test_any_file_without_a_checksum_leads_to_it_once(ecreview, tmp_path, snippet):
    (tmp_path / "checksums.json").write_bytes(CONTENTS["mark"])
    (tmp_path / "demo.eb").write_text(completed(snippet))
    result = ecreview("check", "--select", "missing-checksum", "--format", "json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert "`checksums.json`, and cannot read that: the file starts with a byte-order mark" in finding["message"]


def test_named_by_itself_it_is_checked(ecreview, tmp_path):
    (tmp_path / "checksums.json").write_bytes(CONTENTS["comma"])
    result = ecreview("check", "checksums.json")
    assert (result.returncode, "checksums.json:1:" in result.stdout) == (1, True)
    (tmp_path / "checksums.json").write_bytes(CONTENTS["good"])
    assert ecreview("check", "checksums.json").returncode == 0
