"""`deprecated-toolchain`, against what EasyBuild's own classes answer."""

import json
import subprocess
import sys

from tests.support import completed

VERSIONS = ["7.3.0", "8.1.0", "2018b", "2019", "2019a", "2022.10", "2023a", "system"]
ASK_EASYBUILD = """
import json, sys
from easybuild.tools.toolchain.utilities import search_toolchain

search_toolchain("")
exec(sys.argv[1])
classes = {one.NAME: one for one in reversed(search_toolchain("")[1]) if one.NAME != "system"}
pairs = [(name, version) for name in classes for version in sys.argv[2:]]
print(json.dumps({"@".join(pair): classes[pair[0]](version=pair[1], tcdeps=[]).is_deprecated() for pair in pairs}))
"""
SITE_TOOLCHAINS = """
from easybuild.toolchains.gcc import GccToolchain
from easybuild.toolchains.compiler.gcc import Gcc
from easybuild.toolchains.gompi import Gompi
from easybuild.toolchains.goolf import Goolf
from easybuild.toolchains.mpi.mpich import Mpich

class Heir(GccToolchain, Mpich):
    NAME = 'heir'

class Grandchild(Heir):
    NAME = 'grandchild'

class Retired(Goolf):
    NAME = 'retired'

class OfParts(Gcc, Mpich):
    NAME = 'of-parts'

class Supported(Gompi):
    NAME = 'supported'

    def is_deprecated(self):
        return False

class StillSupported(Supported, Gompi):
    NAME = 'still-supported'
"""


def test_every_toolchain_is_deprecated_where_its_class_says_so(ecreview, tmp_path):
    command = [sys.executable, "-c", ASK_EASYBUILD, SITE_TOOLCHAINS, *VERSIONS]
    answers = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    (tmp_path / "toolchains.py").write_text(SITE_TOOLCHAINS)
    for toolchain in answers:
        name, version = toolchain.split("@")
        (tmp_path / f"{toolchain}.eb").write_text(
            completed(f"toolchain = {{'name': {name!r}, 'version': {version!r}}}\n")
        )

    result = ecreview("check", "--select", "deprecated-toolchain", "--format", "json", ".")

    found = {finding["path"].removesuffix(".eb") for finding in json.loads(result.stdout)["findings"]}
    assert found == {toolchain for toolchain, is_deprecated in answers.items() if is_deprecated}
    assert {"gompic@7.3.0", "gfbf@7.3.0", "grandchild@7.3.0", "retired@system"} <= found
