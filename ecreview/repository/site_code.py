"""Finding a site's own easyblocks and toolchains, and adding them to what EasyBuild knows."""

from __future__ import annotations

import ast
import contextlib
import json
import os
import re
from collections.abc import Iterator, Sequence

from ecreview.knowledge.encoding import encode
from ecreview.knowledge.facts import Knowledge
from ecreview.repository.listing import listing_of
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import Files
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

_IMPORTS_EASYBUILD = r"(?m)^\s*(from|import) easybuild\.(easyblocks|framework|toolchains|tools\.toolchain)"


def with_site_code(knowledge: Knowledge, roots: Sequence[Root], files: Files, cache: Cache) -> Knowledge:
    on_disk = [
        f"{folder}/{name}"
        for root in roots
        for folder, names in listing_of(root, files, cache)
        for name in names
        if name.endswith(".py")
    ]
    absent = [path for root in roots for path in root.searched(files.sparse.below(root.path))]
    inside = tuple(os.path.join(root.path, "") for root in roots)
    laid_over = [path for path in files.overlay if path.startswith(inside)]
    everything = [*on_disk, *absent, *laid_over, *(root.path for root in roots)]
    paths = sorted({path for path in everything if path.endswith(".py")})
    if not paths:
        return knowledge
    stamps = list(map(files.stamp, paths))
    name = f"site-{digest(paths, stamps, knowledge._stamp, cache.own_code_stamp('evaluation', 'repository'))}"
    text = cache.load(name) if all(stamps) else None
    if text is None:
        text = json.dumps(_tables(_parsed(paths, files), knowledge))
        if all(stamps):
            cache.store(name, text)
    tables = json.loads(text)
    if not any(tables.values()):
        return knowledge
    facts = {table: {**knowledge._facts[table], **added} for table, added in tables.items()}
    return Knowledge({**knowledge._facts, **facts}, digest(knowledge._stamp, text))


def may_define_classes(content: bytes) -> bool:
    """A hook file mostly does not, so an edit of it leaves the knowledge as it is."""
    return re.search(rb"(?m)(?:^|\r|\xbf)class\b", content) is not None


def _parsed(paths: Sequence[str], files: Files) -> Iterator[ParsedFile]:
    for path in paths:
        with contextlib.suppress(OSError, BrokenFile):
            source = SourceFile(path, *files.read(path))
            if re.search(_IMPORTS_EASYBUILD, source.text):
                yield ParsedFile(source)


def _tables(files: Iterator[ParsedFile], installed: Knowledge) -> dict[str, dict[str, str]]:
    """In the form of the harvest."""
    from ecreview.knowledge.class_reading import constants_in
    from ecreview.knowledge.site_toolchains import read_toolchain, toolchain_classes
    from ecreview.repository.site_easyblocks import Definition, SiteEasyblocks

    parts, definitions = [], dict[str, list[Definition]]()
    for file in files:
        constants = constants_in(file.tree)
        for node in (node for node in file.tree.body if isinstance(node, ast.ClassDef)):
            if toolchain := read_toolchain(node, constants):
                parts.append(toolchain)
            elif node.bases:
                definitions.setdefault(node.name, []).append(Definition(file, node, constants))
    easyblocks, known = SiteEasyblocks(definitions, installed), installed._facts["classes"]
    return {
        "easyblocks": {name: easyblocks.declaration(name) for name in definitions},
        "classes": {
            name: "\n".join([*(json.dumps(encode(one)) for one in easyblocks.code(name)), known.get(name, "")])
            for name in definitions
        },
        "methods": {name: easyblocks.methods(name) for name in definitions},
        "help": {key: text for name in definitions for key, text in easyblocks.help_texts(name)},
        "toolchains": {
            one.name: json.dumps(encode({key: value for key, value in one._asdict().items() if key != "name"}))
            for one in toolchain_classes(parts, installed)
        },
    }
