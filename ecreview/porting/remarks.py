"""What a port cannot do for a file, and its author should know."""

from __future__ import annotations

from ecreview.model.easyconfig.toolchain import SYSTEM
from ecreview.porting.draft import Draft
from ecreview.porting.history import kind_of
from ecreview.repository.repository import Repository


def remark_on_parts(draft: Draft, repository: Repository) -> None:
    """Only the sources tell which crates and extensions a new version needs."""
    old, new = draft.original, draft.easyconfig
    if old.version == new.version:
        return
    same = (one for one in repository.siblings(new) if one.version == new.version)
    advice = next((f" {one.file_name} has those of that version." for one in same), "")
    if new.name in repository.knowledge.toolchain_names and new.easyblock_name == "Toolchain" and not advice:
        draft.leave(f"The toolchain's parts are those of {old.version}. Choose those of {new.version}.")
    if new.items("crates"):
        draft.leave(f"The crates are those of {old.version}. List those of {new.version}.{advice}")
    if any(one.version != new.version for one in (*new.extensions, *new.components) if one.version):
        parts = "extensions" if new.extensions else "components"
        draft.explain(f"The {parts} that do not follow the version keep theirs.{advice}")


def remark_on_generation(draft: Draft, repository: Repository) -> None:
    new = draft.easyconfig
    before, after = (one.toolchain or SYSTEM for one in (draft.original, new))
    generation = repository._generation_or_system(after)
    others = [one for one in generation.builds(new.name or "") if generation.has(one) and kind_of(one) == kind_of(new)]
    if others and repository.is_upstream and all(one.version != new.version for one in others):
        draft.explain(f"{generation.label} has {others[-1].file_name} already. Others can depend on only one version.")
    had_cuda, has_cuda = (
        "CUDA" in {one.name for one in repository.toolchain_modules(each)} for each in (before, after)
    )
    if had_cuda and not has_cuda and not new.dependency("CUDA"):
        draft.leave(f"{before} brought CUDA, and {after} does not. If this needs it, list it.")
