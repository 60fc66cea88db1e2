"""`ecreview show`."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence

from ecreview import UserError
from ecreview.cli.console import emit, say
from ecreview.engine.subjects import SUFFIXES
from ecreview.engine.targets import require_path
from ecreview.knowledge.loading import load_knowledge
from ecreview.model.easyconfig.parameters import parameters_as_json
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.report.terminal import defused_json
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile


def run(paths: Sequence[str]) -> int:
    if not paths:
        raise UserError("Name the easyconfigs to show.")
    for path in paths:
        require_path(path)
        if os.path.isdir(path):
            raise UserError(f"{path} is a folder. Name the easyconfigs in it.")
        if path.endswith(SUFFIXES) and not path.endswith(".eb"):
            raise UserError(f"{path} is not an easyconfig. Their names end in .eb.")
    knowledge = load_knowledge(Cache.of_user(), say)
    exit_code = 0
    for path in paths:
        source = SourceFile(path, *Files().read(path))
        try:
            parameters = parameters_as_json(Easyconfig(ParsedFile(source), knowledge))
        except BrokenFile as broken:
            say(f"{path}:{source.line_of(broken.span.start)}: {broken.reason}")
            exit_code = 1
        else:
            emit(defused_json({"path": path, "parameters": parameters}))
        gc.collect(0)
    return exit_code
