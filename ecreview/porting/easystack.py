"""Porting an easystack: each entry gives way to what the new generation has, or to a port."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from ecreview.changes.meaning.difference import Difference
from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.easystack.stack import Easystack, EasystackEntry
from ecreview.model.versions import direction, release_key
from ecreview.porting.destination import Destination, below, counterpart, label_of, toolchain_part
from ecreview.porting.draft import CannotPort
from ecreview.porting.history import kind_of
from ecreview.porting.orders import Order, order_for, order_to_complete, read_original
from ecreview.porting.starting_point import best_of
from ecreview.repository.entry import Entry
from ecreview.repository.names import software_of
from ecreview.repository.repository import Repository
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

_FETCHING = ("from-pr", "from-commit")


class StackPort:
    def __init__(self, stack: Easystack, repository: Repository, destination: Destination) -> None:
        source = stack.source
        if stack.error is not None:
            raise CannotPort(f"{source.name}:{source.line_of(stack.error.span.start)}: {stack.error.reason}.")
        if not stack.entries:
            raise CannotPort(f"{source.name} lists nothing under `easyconfigs`.")
        self.source = source
        self._stack, self._repository, self._destination = stack, repository, destination
        self.orders: list[Order] = []
        self.differences: list[Difference] = []
        self.reasons: list[str] = []
        self.tasks: list[str] = []
        self._present: dict[Span, str] = {}
        self._ordered: dict[Span, str] = {}
        self._olds = {one.span: self._entry_of(one) for one in stack.entries}
        self._counts = Counter(kind_of(one) for one in set(self._olds.values()) if one)
        for item in stack.entries:
            self._decide(item)

    def _entry_of(self, item: EasystackEntry) -> Entry | None:
        """One that only a pull request has is stood in for by a sibling."""
        repository, written = self._repository, self.source[item.span].strip("'\"")
        if "/" in written:
            for folder in (os.getcwd(), os.path.dirname(self.source.path)):
                path = os.path.join(folder, os.path.dirname(written), item.file_name)
                if os.path.isfile(path):
                    return repository._catalogue.index.entry(os.path.normpath(path))
        if entry := repository.entry(item.file_name):
            return entry
        siblings = repository.named(software_of(item.file_name))
        alike = [one for one in siblings if ("-CUDA-" in one.versionsuffix) == ("-CUDA-" in item.file_name)]
        plain = [one for one in alike if kind_of(one)[1] in ("", "-CUDA") or one.versionsuffix in item.file_name]
        return best_of(repository, plain, self._destination.toolchain, None) if plain else None

    def _decide(self, item: EasystackEntry) -> None:
        repository, destination, old = self._repository, self._destination, self._olds[item.span]
        if old is None:
            self.tasks.append(f"{item.file_name} stays as it is: no easyconfig of that software is at hand.")
            return
        if any((name.text or "").startswith("try-") for name, _ in item.options):
            self.tasks.append(f"Look at the `try-` options of {old.name}: they were meant for {item.file_name}.")
        toolchain = self._toolchain_for(old)
        if toolchain is None:
            self.tasks.append(f"{item.file_name} stays as it is: {destination.label} has no {old.toolchain.name}.")
        elif present := self._counterpart(old, toolchain, item):
            self._present[item.span] = present.path
            self.orders += filter(None, [order_to_complete(repository, present, destination.toolchain)])
        else:
            start = self._start(old, toolchain)
            original = read_original(SourceFile(start.path, repository.read(start.path) or b""), repository)
            reasons = (
                []
                if start.file_name == item.file_name
                else [f"It stands for {item.file_name}, of which this is the nearest sibling."]
            )
            order = order_for(repository, original, destination._replace(is_generation=True), None, reasons)
            if all(one.original.source.path != start.path for one in self.orders):
                self.orders.append(order if destination.is_generation else order._replace(toolchain=toolchain))
            self._ordered[item.span] = start.path

    def _toolchain_for(self, old: Entry) -> Toolchain | None:
        destination = self._destination
        if destination.is_generation:
            return destination.toolchain_for(self._repository, old.toolchain)
        return below(self._repository, old.toolchain, destination.toolchain)

    def _counterpart(self, old: Entry, toolchain: Toolchain, item: EasystackEntry) -> Entry | None:
        """What the new generation has of it already."""
        repository, beside = self._repository, self._destination.toolchain
        if toolchain.is_system:
            own = Toolchain(old.name, old.version + old.versionsuffix)
            is_toolchain = old.name in repository.knowledge.toolchain_names
            if is_toolchain and (same := counterpart(repository, own, beside)):
                return repository.toolchain_entry(same)
            if part := toolchain_part(repository, old.name, beside):
                return part if part.toolchain.is_system and kind_of(part) == kind_of(old) else old
            if old.name == "CUDA" or "-CUDA-" in old.versionsuffix:
                # With no build of this very suffix, the choice is among all for CUDA.
                variant = re.sub(r"-CUDA-[\d.]+", "-CUDA-0", old.versionsuffix)
                choice = repository.choose(Requirement(old.name, "", variant, toolchain), beside)
                if choice and choice.users:
                    return choice.entry
                if old.name != "CUDA":
                    return None
            return repository.entry(item.file_name) or old
        generation = repository._generation_or_system(toolchain)
        builds = [
            one
            for one in generation.builds(old.name)
            if generation.has(one) and kind_of(one) == kind_of(old)
            if repository.compilers(one.toolchain) <= repository.compilers(toolchain)
        ]
        if same_version := [one for one in builds if one.version == old.version]:
            builds = same_version if self._counts[kind_of(old)] > 1 or old in builds else builds
        choice = repository.choose(Requirement(old.name, "", old.versionsuffix), toolchain) if builds[1:] else None
        if choice and choice.entry in builds and old not in builds:
            return choice.entry
        return max(
            builds, key=lambda one: (one is old, one.toolchain == toolchain, release_key(one.version)), default=None
        )

    def _start(self, old: Entry, toolchain: Toolchain) -> Entry:
        """Where the easystack has several builds of one software, each keeps what sets it apart."""
        if self._counts[kind_of(old)] > 1 or toolchain.is_system:
            return old
        alike = [
            one
            for one in self._repository.named(old.name)
            if kind_of(one) == kind_of(old) and release_key(one.version) >= release_key(old.version)
            if not one.toolchain.is_system
            and self._repository.compilers(one.toolchain) == self._repository.compilers(old.toolchain)
        ]
        own = self._repository.entry(old.file_name) is not old
        return old if own else best_of(self._repository, [old, *alike], toolchain, None)

    @property
    def file_name(self) -> str:
        """With the new generation in place of the old one, or else at the end."""
        repository, label = self._repository, self._destination.label.replace("/", "-")
        stem, ending = os.path.splitext(self.source.name)
        labels = {label_of(repository, one.toolchain) for one in self._olds.values() if one}
        for old in sorted(labels.union(repository.generation_labels), reverse=True):
            if old in stem:
                return stem.replace(old, label_of(repository, self._destination.toolchain)) + ending
        return f"{stem}-{label}{ending}"

    def content(self, outcomes: Mapping[str, str]) -> bytes:
        """`outcomes` has the path of each port, by that of its original."""
        paths = {**self._present, **{span: outcomes[start] for span, start in self._ordered.items()}}
        edits, seen = [], set()
        for item in (one for one in self._stack.entries if one.span in paths):
            name = os.path.basename(paths[item.span])
            line = self.source.whole_lines(item.span)
            if name in seen and re.fullmatch(r"\s*-\s+\S+\s*", self.source[line]) and not item.options:
                edits.append(Edit(line))
                self.reasons.append(f"{item.file_name} is dropped: {name} stands for it too, and is listed above.")
            elif name != item.file_name:
                edits += [self._renamed(item, paths[item.span]), *self._without_fetching(item)]
                self.reasons += [f"{name} is now listed twice."] if name in seen else []
                self._compare(item, name)
            seen.add(name)
        return self.source.edited(edits).content

    def _compare(self, item: EasystackEntry, name: str) -> None:
        old, new = self._repository.entry(item.file_name), self._repository.entry(name)
        if old and new and old.version != new.version:
            action = direction(old.version, new.version) or "changed"
            self.differences.append(Difference("easyconfigs", action, new.name, old.version, new.version))

    def _renamed(self, item: EasystackEntry, path: str) -> Edit:
        written = self.source[item.span]
        quote = written[0] if written[0] in "'\"" else ""
        name = os.path.basename(path)
        name = name if written.strip("'\"").endswith(".eb") else name.removesuffix(".eb")
        if "/" in written and (item.span in self._ordered or self._repository.path_of(os.path.basename(path)) != path):
            name = os.path.join(os.path.dirname(os.path.relpath(path)), name)
        if not re.fullmatch(r"[\w./][\w./+-]*", name):
            return Edit(item.span, "'{}'".format(name.replace("'", "''")))
        return Edit(item.span, f"{quote}{name}{quote}")

    def _without_fetching(self, item: EasystackEntry) -> Iterator[Edit]:
        """The pull request or commit that had the old file does not have the new one."""
        source = self.source
        fetching = [pair for pair in item.options if pair[0].text in _FETCHING]
        if not fetching:
            return
        spans = [source.whole_lines(Span(name.span.start, value.span.end)) for name, value in fetching]
        if not all(re.fullmatch(r"\s*[\w-]+:\s*\S+\s*(#.*\s*)?", source[one]) for one in spans):
            self.tasks.append(f"Remove `{fetching[0][0].text}` from the entry that was {item.file_name}.")
            return
        self.reasons.append(f"`{fetching[0][0].text}` is dropped: it was for {item.file_name}.")
        colon = re.compile(r"\s*:").match(source.text, item.span.end)
        if len(fetching) == len(item.options) and colon:
            yield Edit(Span(*colon.span()))
            yield Edit(Span(source.whole_lines(item.span).end, spans[-1].end))
            return
        for span in spans:
            above = [one.span.start for one in source.comments_about(span)]
            yield Edit(Span(source.offset(source.line_of(min([span.start, *above]))), span.end))
