"""What the text of a `setup.py` shows. No requirement is taken from it: it only tells whether others' hold."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection

from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile


class SetupScript:
    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._tree: ast.Module | None = (
                ParsedFile(SourceFile("setup.py", text.encode())).tree if text.strip() else ast.parse("")
            )
        except BrokenFile:
            self._tree = None

    @property
    def certain_imports(self) -> Collection[str]:
        """In lower case, those under no condition."""
        found: set[str] = set()
        for node in self._tree.body if self._tree else ():
            if isinstance(node, ast.Import):
                found.update(one.name for one in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                found.add(node.module or "")
        return {name.partition(".")[0].lower() for name in found}

    def leaves_alone(self, keyword: str) -> bool:
        """Whether it cannot be giving `setup` this."""
        if self._tree is None or keyword in self.text:
            return False
        calls = [node for node in ast.walk(self._tree) if isinstance(node, ast.Call)]
        setups = [one for one in calls if getattr(one.func, "id", getattr(one.func, "attr", "")) == "setup"]
        return (bool(setups) or not self._tree.body) and all(one.arg for call in setups for one in call.keywords)

    def spells_out(self, keyword: str) -> bool:
        """Whether it gives `setup` this as a literal, so that it is the same on every machine."""
        nodes = list(ast.walk(self._tree)) if self._tree else []
        values = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == keyword]
        if len(values) != 1:
            return False
        value, mentions = values[0], 1
        if isinstance(value, ast.Name) and self._tree:
            name, mentions = value.id, 3 if value.id == keyword else 1
            if sum(isinstance(node, ast.Name) and node.id == name for node in nodes) != 2:
                return False
            assignments = (one for one in self._tree.body if isinstance(one, ast.Assign))
            value = next((one.value for one in assignments if getattr(one.targets[0], "id", "") == name), value)
        is_literal = all(
            isinstance(node, (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Load)) for node in ast.walk(value)
        )
        return is_literal and len(re.findall(rf"\b{keyword}\b", self.text)) == mentions
