"""Finding a site's own easyblocks and toolchains."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Sequence

from ecreview.knowledge.facts import Knowledge
from ecreview.knowledge.site import SiteKnowledge
from ecreview.knowledge.site_classes import SiteClass, classes_in
from ecreview.repository.listing import list_files
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import Files, file_stamp
from ecreview.syntax.source import SourceFile


def with_site_code(knowledge: Knowledge, roots: Sequence[Root], files: Files, cache: Cache) -> Knowledge:
    on_disk = [f"{folder}/{name}" for root in roots for folder, names in list_files(root, cache) for name in names]
    inside = tuple(os.path.join(root.path, "") for root in roots)
    laid_over = [path for path in files.overlay if path.startswith(inside)]
    paths = sorted({path for path in [*on_disk, *laid_over, *(root.path for root in roots)] if path.endswith(".py")})
    if not paths:
        return knowledge
    stamps = [None if path in files.overlay else file_stamp(path) for path in paths]
    name = f"site-{digest(paths, stamps, cache.own_code_stamp('knowledge'))}"
    text = cache.load(name) if all(stamps) else None
    if text is None:
        classes: list[SiteClass] = []
        for path in paths:
            with contextlib.suppress(OSError):
                classes += classes_in(SourceFile(path, *files.read(path)))
        text = json.dumps(classes)
        if all(stamps):
            cache.store(name, text)
    classes = [SiteClass(*fields) for fields in json.loads(text)]
    return SiteKnowledge(knowledge, classes) if classes else knowledge
