"""From the words on the command line to a plan."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview import UserError
from ecreview.engine.spelling import did_you_mean
from ecreview.engine.targets import Target, require_path
from ecreview.engine.workspace import Workspace
from ecreview.porting.destination import Destination, destination_named
from ecreview.porting.draft import CannotPort
from ecreview.porting.orders import Order, order_for, read_original
from ecreview.porting.placing import Places, shown
from ecreview.porting.plan import Existing, NewFile, Plan
from ecreview.porting.porter import Porter
from ecreview.porting.starting_point import entry_named
from ecreview.repository.names import software_of
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Trees
from ecreview.storage.files import Blob
from ecreview.storage.paths import absolute
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.porting.easystack import StackPort


class Request(NamedTuple):
    inputs: Sequence[str]
    """Paths of easyconfigs and easystacks, and names."""
    to: str | None
    version: str | None
    is_recursive: bool
    output_dir: str | None


def plan_for(request: Request, workspace: Workspace, home: Target, progress: Callable[[int, int], None]) -> Plan:
    """Nothing is written, but the workspace then sees the new files. Raises `CannotPort` and `UserError`."""
    earlier = [home._replace(path=path) for path in _easyconfigs_in(request.output_dir)]
    repository = workspace.repository(home.tree, home.settings, earlier)
    destination = None if request.to is None else destination_named(repository, request.to)
    orders: list[Order] = []
    stacks: list[StackPort] = []
    named = []
    for text in request.inputs:
        if text.lower().endswith((".yml", ".yaml")):
            stacks.append(_stack(_read(workspace, text), repository, destination, request.version))
            orders += [one for one in stacks[-1].orders if request.is_recursive or not one.is_there]
        elif os.path.lexists(text) and (text.lower().endswith(".eb") or (os.sep in text and not os.path.isdir(text))):
            named.append(source := _read(workspace, text))
            orders.append(order_for(repository, read_original(source, repository), destination, request.version))
        else:
            orders.append(_order_by_name(workspace, repository, text, destination, request.version))
    places = Places(repository, home.tree, request.output_dir, [one.path for one in named])
    porter = Porter(workspace, home, places, earlier, is_recursive=request.is_recursive, progress=progress)
    plan = porter.plan(orders)
    for stack in stacks:
        path = os.path.join(request.output_dir or os.path.dirname(stack.source.path), stack.file_name)
        plan = _with_stack(
            plan, workspace, stack, stack.content(porter.outcomes), home._replace(path=path, shown=shown(path))
        )
    repository._catalogue.index.save()
    return plan


def _easyconfigs_in(folder: str | None) -> list[str]:
    """The robot finds what an earlier run has written beside the new files."""
    names = os.listdir(folder) if folder and os.path.isdir(folder) else ()
    return [os.path.join(folder or "", name) for name in sorted(names) if name.endswith(".eb")]


def _with_stack(plan: Plan, workspace: Workspace, stack: StackPort, content: bytes, target: Target) -> Plan:
    files, path = workspace.files, target.path
    if files.exists(path) and files.read(path).content == content:
        return plan._replace(existing=[*plan.existing, Existing(path, stack.source.path)])
    if files.exists(path) or os.path.lexists(path):
        raise CannotPort(f"{target.shown} exists already, and is not what this would write.")
    workspace.lay_over(path, Blob(content))
    return plan._replace(
        files=[*plan.files, NewFile(target, content, stack.source, stack.differences, stack.reasons, stack.tasks)]
    )


def _read(workspace: Workspace, given: str) -> SourceFile:
    require_path(given)
    folder, _ = Trees().placed(os.path.dirname(absolute(given)))
    path = os.path.join(folder, os.path.basename(given))
    try:
        return SourceFile(path, *workspace.files.read(path))
    except OSError as error:
        raise UserError(f"{given} cannot be read ({error.strerror}).") from None


def _stack(
    source: SourceFile, repository: Repository, destination: Destination | None, version: str | None
) -> StackPort:
    from ecreview.model.easystack.stack import Easystack
    from ecreview.porting.easystack import StackPort

    if version is not None or destination is None:
        raise UserError("An easystack has no version of its own: give --to, and leave out --version.")
    try:
        return StackPort(Easystack(source, repository.knowledge), repository, destination)
    except BrokenFile as broken:
        raise UserError(f"{source.name}: {broken.reason}.") from None


def _order_by_name(
    workspace: Workspace, repository: Repository, text: str, destination: Destination | None, version: str | None
) -> Order:
    if text.endswith(".eb") and not (os.path.basename(text) == text and repository.has(text)):
        if os.path.basename(text) != text:
            require_path(text)
        similar = did_you_mean(text, repository.file_names_of(software_of(text)))
        raise UserError(f"{text} is neither here nor in the repository.{similar}")
    path = repository.path_of(text) if text.endswith(".eb") else None
    if path is None and os.sep in text and os.path.isdir(text):
        raise UserError(f"{text} is a folder. Name an easyconfig in it, or the software.")
    path = path or entry_named(repository, text, destination and destination.toolchain, version).path
    original = read_original(SourceFile(path, *workspace.files.read(path)), repository)
    is_exact = text.replace("/", "-").removesuffix(".eb") == original.source.name.removesuffix(".eb")
    reasons = [] if is_exact else [f"Of the easyconfigs of {original.name}, {original.source.name} is the nearest."]
    return order_for(repository, original, destination, version, reasons)
