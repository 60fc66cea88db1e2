from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ecreview.api import Archives, Easyconfig, Finding, Fix, Rejection, Severity, listed, remove_patch, rule
from ecreview_checks.sources._gaps import place_of
from ecreview_checks.sources._names import label

_MOST_NAMED = 3
_WORDING = {
    "hunks": "{hunks} of `{path}` {fail}",
    "line ends": "`{path}` has Windows line ends, so `patch` does not match {hunks}",
    "applied": "hunk 1 of `{path}` is applied already",
    "no file": "there is no `{path}`",
    "exists": "`{path}`, which it creates, exists already",
    "differs": "`{path}`, which it deletes, has other content",
    "binary": "`patch` cannot apply git's binary diff of `{path}`",
    "malformed": "it is malformed at line {numbers}",
    "no diff": "it holds no diff that `patch` can read",
    "level": "at its level there is no `{path}`, and level {numbers} finds it",
    "no level": "none of its files is in the sources, so EasyBuild cannot guess its level",
    "no folder": "the sources have no folder `{path}`",
}
_ADVICE = {
    "line ends": "Keep those in the patch, and apply it with `{'name': ..., 'opts': '--binary'}`",
    "binary": "List that file in `sources`",
    "malformed": "Make it anew with `diff -ru`: a hunk's line counts go wrong when it is edited by hand",
    "no diff": "Make it with `diff -ru`, and save it as UTF-8",
    "level": "Leave the level out",
    "no level": "Check its paths, for which `start_dir` does not count. If it only adds files, give its level",
    "no folder": "Correct that",
}


@rule(Severity.ERROR, site=True, mentions=["patches"])
def patch_does_not_apply(easyconfig: Easyconfig, archives: Archives) -> Iterator[Finding]:
    """A patch does not apply to the sources, or they have its changes already.

    The rule needs `--source-path` or `--fetch`. It applies the patches in memory: in EasyBuild's order, in its
    folder, at the level that it would guess, and with the offsets and fuzz of GNU patch. It is silent where an
    easyblock, `extract_cmd` or a link makes the tree unknown, and about files that a rejected patch would have changed.

    The unsafe fix drops a patch of which the sources have every hunk, with its checksum.

    Bad:
        sources = [SOURCE_TAR_GZ]
        patches = ['demo-0.9_fix-includes.patch']
    Good:
        sources = [SOURCE_TAR_GZ]
        patches = ['demo-1.0_use-cflags.patch']
    """
    for patch, verdict in archives.patch_verdicts(easyconfig).items():
        subject = f"{patch.section.name} {patch.section.version}"
        if verdict.is_applied:
            fix = Fix.unsafe("Drop the patch", [] if patch.is_inherited else partial(remove_patch, patch))
            message = f"{label(patch)} is applied already: by its turn, {subject} has all its changes. Drop it"
            yield Finding(place_of(patch), message, fix=fix)
        elif verdict.rejections:
            reasons = [_told(one) for one in verdict.rejections[:_MOST_NAMED]]
            more = len(verdict.rejections) - len(reasons)
            reasons += [f"{more} more {'files fail' if more > 1 else 'file fails'}"] if more else []
            advice = _ADVICE.get(
                verdict.rejections[0].cause, "Update it for this version, or drop it if it is not needed"
            )
            yield Finding(
                place_of(patch), f"{label(patch)} does not apply to {subject}: {'; '.join(reasons)}. {advice}"
            )


def _told(rejection: Rejection) -> str:
    numbers, is_one = listed([str(one) for one in rejection.numbers]), len(rejection.numbers) == 1
    return _WORDING[rejection.cause].format(
        path=rejection.path.replace("`", "'")[:200],
        numbers=numbers,
        hunks=f"hunk {numbers}" if is_one else f"hunks {numbers}",
        fail="fails" if is_one else "fail",
    )
