"""tree-sitter's parser for bash. Slow to import: do so only when there is text that needs it."""

from __future__ import annotations

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_bash.language())


def tree_of(text: str) -> Node:
    return Parser(_LANGUAGE).parse(text.encode()).root_node
