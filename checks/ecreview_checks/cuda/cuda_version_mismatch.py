from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Repository, Section, Severity, Value, rule
from ecreview_checks.cuda._cuda import CUDA_IN_SUFFIX, SUFFIX, TOOLKITS

# `_cuda12`, `.cuda-12.6`, `cuda12x`, `+cu128`: the first group is the major version.
_IN_FILE_NAME = r"(?i)(?<![a-z])(?:cuda[-_]?|cu)(1\d|[89](?=\.?\d))(?:(?:\.\d+)+|\d|x)?(?![a-z\d])"


@rule(Severity.ERROR, site=True, mentions=["CUDA"])
def cuda_version_mismatch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The suffix, the toolchain, a dependency or a download is for another CUDA than the one that this build uses.

    This is what an update leaves behind where a CUDA version is spelled out. The module then promises one CUDA and
    loads another, or loads two. A download for another release of the same major version is fine, because CUDA keeps
    those compatible.

    The fix writes `%(cudaver)s` in the suffix. It is unsafe, since another easyconfig is then needed. There is none if
    only the build for the other CUDA exists, or if the file is named for that one.

    Bad:
        dependencies = [
            ('CUDA', '12.6.0', '', SYSTEM),
            ('cuDNN', '9.5.0.50', '-CUDA-12.4.0', SYSTEM),
        ]
    Good:
        dependencies = [
            ('CUDA', '12.6.0', '', SYSTEM),
            ('cuDNN', '9.5.0.50', '-CUDA-%(cudaver)s', SYSTEM),
        ]
    """
    toolkits = [one for one in easyconfig.all_dependencies if one.name in TOOLKITS]
    if any(one.version is None or one.iteration is not None for one in toolkits):
        return
    suffix, toolchain = easyconfig.get("versionsuffix"), easyconfig.get("toolchain")
    in_suffix = _cuda_in(easyconfig.versionsuffix)
    in_toolchain = _cuda_in(easyconfig.toolchain.version if easyconfig.toolchain else None)
    cuda = toolkits[0].version if toolkits else in_toolchain or in_suffix
    if cuda is None or not cuda[:1].isdigit():
        return
    if toolchain and in_toolchain and not _agree(in_toolchain, cuda):
        message = f"The toolchain is for CUDA {in_toolchain}, but this build uses CUDA {cuda}. Make them agree"
        yield Finding(toolchain.locate(in_toolchain), message)
    if suffix and in_suffix and not _agree(in_suffix, cuda):
        # If the file is named after the suffix, the dependency is as likely to be the one that is wrong.
        is_stale = f"CUDA-{in_suffix}" not in easyconfig.source.name
        message = f"The suffix says CUDA {in_suffix}, but this build uses CUDA {cuda}. Make them agree"
        yield Finding(suffix, message, fix=_use_template(easyconfig, suffix) if is_stale else None)
    for dependency in easyconfig.all_dependencies:
        theirs, value = _cuda_in(dependency.versionsuffix), dependency.versionsuffix_value
        # One that follows the file's own suffix is mended with it.
        if value and theirs and theirs != in_suffix and not _agree(theirs, cuda):
            fault = f"`{dependency.name}` is for CUDA {theirs}, but this build uses CUDA {cuda}"
            if f"CUDA-{theirs}" in easyconfig.source.name:
                yield Finding(value, f"{fault}. The file is named for CUDA {theirs}: make them agree")
            elif _lacks_build(easyconfig, dependency, cuda, repository):
                yield Finding(value, f"{fault}. Take a version that has a build for that, or add one")
            else:
                yield Finding(value, f"{fault}. Take its build for that", fix=_use_template(easyconfig, value))
    for section in easyconfig.sections:
        yield from _check_sources(section, cuda)


def _lacks_build(easyconfig: Easyconfig, dependency: Dependency, cuda: str, repository: Repository) -> bool:
    """Whether it has an easyconfig as it is, and none for this CUDA."""
    wanted, toolchain = dependency.requirement, easyconfig.toolchain
    if wanted is None or toolchain is None or repository.resolve(wanted, toolchain) is None:
        return False
    suffix = CUDA_IN_SUFFIX.sub(lambda _: f"-CUDA-{cuda}", wanted.versionsuffix)
    return repository.resolve(wanted._replace(versionsuffix=suffix), toolchain) is None


def _cuda_in(text: str | None) -> str | None:
    match = CUDA_IN_SUFFIX.search(text or "")
    return match[1] if match else None


def _agree(first: str, second: str) -> bool:
    """12.6 agrees with 12.6.0, and so does 126."""
    ours, theirs = re.findall(r"\d+", first), re.findall(r"\d+", second)
    return first == "".join(theirs[:2]) or all(one == other for one, other in zip(ours, theirs))


def _use_template(easyconfig: Easyconfig, value: Value) -> Fix | None:
    if not value.is_literal or value.text is None or "cudaver" not in easyconfig.templates:
        return None
    wanted = CUDA_IN_SUFFIX.sub(SUFFIX, value.text)
    return Fix.unsafe("Use `%(cudaver)s`", value.replace(easyconfig.source.quote(wanted)))


def _check_sources(section: Section, cuda: str) -> Iterator[Finding]:
    major = cuda.partition(".")[0]
    named = [
        (source, match) for source in section.sources for match in re.finditer(_IN_FILE_NAME, source.filename or "")
    ]
    if any(match[1] == major for _, match in named):  # it takes downloads for several on purpose
        return
    for source, match in named:
        # In `demo-cuda-10.1.tar.gz` the number may be the version of `demo-cuda`.
        if not (section.version and match.string.startswith(section.version, match.start(1))):
            yield Finding(
                source.value.locate(match[0]),
                f"`{source.filename}` is for CUDA {match[1]}, but this build uses CUDA {cuda}. "
                f"Take the download for CUDA {major}",
            )
