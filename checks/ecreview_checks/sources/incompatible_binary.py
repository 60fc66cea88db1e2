from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Download, Easyconfig, Finding, Severity, rule, sources_in, table

_WHEEL = re.compile(r".+-(?P<python>[a-z]{2}\d[\w.]*)-(?P<abi>[\w.]+)-(?P<platform>[\w.]+)\.whl")
_ARCHITECTURES = table("downloads")["platforms_that_exclude_each_other"][0]
_KERNEL_NAMES = table("downloads")["architectures_of_the_kernel"]
_ARCHITECTURE = rf"(?i)(?<![a-z])({'|'.join(_ARCHITECTURES)})(?![a-z\d])"


@rule(Severity.ERROR, site=True, mentions=[".whl"])
def incompatible_binary(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A wheel is built for another Python than the easyconfig's, or not for Linux.

    The last three parts of a wheel's name say which Python, ABI and platform it is for, and pip refuses any other. It
    is what a move to another toolchain leaves behind. An `abi3` wheel serves all later Pythons too.

    In the strict profile there is a hint if a wheel or binary is for one architecture, and neither the easyconfig's
    name nor anything in it allows for another.

    Bad:
        dependencies = [('Python', '3.12.3')]
        sources = ['demo-1.0-cp311-cp311-manylinux2014_%(arch)s.whl']
    Good:
        dependencies = [('Python', '3.12.3')]
        sources = ['demo-1.0-cp312-cp312-manylinux2014_%(arch)s.whl']
    """
    pythons = {one.version for one in easyconfig.all_dependencies if one.name == "Python"}
    version = re.match(r"(\d+)\.(\d+)", pythons.pop() or "") if len(pythons) == 1 else None
    for download in sources_in(easyconfig):
        wheel = _WHEEL.fullmatch(download.filename or "")
        if wheel is None or not _is_installed(download):
            continue
        fault = f"pip refuses `{download.filename}`"
        if not re.search(r"(^|\.)(any|(many)?linux)", wheel["platform"]):
            advice = "Take the `manylinux` wheel, or the source"
            yield Finding(download.name_value, f"{fault}, which is built for `{wheel['platform']}`. {advice}")
        elif version and not _suits(wheel["python"], wheel["abi"], version[1], int(version[2])):
            advice = f"Take one for `cp{version[1]}{version[2]}` or the source, and renew the checksum"
            tags = f"`{wheel['python']}-{wheel['abi']}`"
            yield Finding(download.name_value, f"{fault} with Python {version[0]}: it is built for {tags}. {advice}")


def _is_installed(download: Download) -> bool:
    """A further source, or one that is unpacked by hand, may be wanted only for a file in it."""
    return download.index == 0 and "zip" not in str(download.value.plain if download.value.entries else "")


def _suits(python: str, abi: str, major: str, minor: int) -> bool:
    """As `packaging.tags.sys_tags` has it for a usual build of CPython."""
    own, so_far = f"cp{major}{minor}", [f"{major}{one}" for one in range(minor + 1)]
    pairs = {(own, own), (own, f"{own}m"), (own, f"{own}mu"), (own, "none"), (f"py{major}", "none")}
    pairs |= {(f"cp{one}", "abi3") for one in so_far} | {(f"py{one}", "none") for one in so_far}
    return any((one, other) in pairs for one in python.split(".") for other in abi.split("."))


@incompatible_binary.also(Severity.HINT, mentions=["64"])
def for_one_architecture(easyconfig: Easyconfig) -> Iterator[Finding]:
    if re.search(r"ARCH\b|arch\)s|arch=", easyconfig.source.text) or re.search(_ARCHITECTURE, easyconfig.source.name):
        return
    found = [
        (one, match[1]) for one in sources_in(easyconfig) if (match := re.search(_ARCHITECTURE, one.remote_name or ""))
    ]
    if len({architecture.lower() for _, architecture in found}) == 1 and found[0][0].own_urls:
        download, architecture = found[0]
        message = f"`{download.remote_name}` runs only on {architecture}"
        # `%(arch)s` gives the kernel's name, and not `amd64` or `x64`.
        how = "write `%(arch)s`" if architecture in _KERNEL_NAMES else "pick the name by `ARCH`"
        advice = f"If there are files for other architectures, {how} and key a checksum by each name"
        yield Finding(download.name_value, f"{message}. {advice}")
