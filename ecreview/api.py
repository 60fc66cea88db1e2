"""All that a rule may import. What is named here, and its public attributes, keep working in every later release."""

import importlib
from typing import TYPE_CHECKING

from ecreview.engine.finding import Finding, Fix, Severity
from ecreview.engine.rule import Rule, rule
from ecreview.engine.spelling import nearest
from ecreview.engine.suppression import IdleSuppression
from ecreview.knowledge.facts import Easyblock, Knowledge
from ecreview.model.accumulation import ACCUMULATING_PARAMETERS
from ecreview.model.dependency import Dependency, Requirement
from ecreview.model.downloads import Checksum, Patch, Source
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.evaluation import Assignment
from ecreview.model.names import is_helper_name
from ecreview.model.order import CUSTOMARY_ORDER, parameters_below
from ecreview.model.parts import Component, Extension
from ecreview.model.patch_file import PatchFile
from ecreview.model.section import Section, Setting
from ecreview.model.strings import String
from ecreview.model.toolchain import SYSTEM, Toolchain
from ecreview.model.value import UNKNOWN, Value
from ecreview.model.versions import version_key
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generation
from ecreview.repository.repository import Repository
from ecreview.syntax.blocks import Block, move_blocks
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import Comment, SourceFile
from ecreview.syntax.span import BYTE_ORDER_MARK, MAX_LINE_LENGTH, Edit, Span

if TYPE_CHECKING:
    from ecreview.model.easystack import Easystack, EasystackEntry, YamlValue
    from ecreview.model.python_file import Access, PythonFile
else:
    # Most runs see only easyconfigs, and do not import these.
    _MODULES = {
        **dict.fromkeys(("Easystack", "EasystackEntry", "YamlValue"), "ecreview.model.easystack"),
        **dict.fromkeys(("Access", "PythonFile"), "ecreview.model.python_file"),
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)


__all__ = [
    "ACCUMULATING_PARAMETERS",
    "BYTE_ORDER_MARK",
    "CUSTOMARY_ORDER",
    "MAX_LINE_LENGTH",
    "SYSTEM",
    "UNKNOWN",
    "Access",
    "Assignment",
    "Block",
    "BrokenFile",
    "Checksum",
    "Comment",
    "Component",
    "Dependency",
    "Easyblock",
    "Easyconfig",
    "Easystack",
    "EasystackEntry",
    "Edit",
    "Entry",
    "Extension",
    "Finding",
    "Fix",
    "Generation",
    "IdleSuppression",
    "Knowledge",
    "Patch",
    "PatchFile",
    "PythonFile",
    "Repository",
    "Requirement",
    "Rule",
    "Section",
    "Setting",
    "Severity",
    "Source",
    "SourceFile",
    "Span",
    "String",
    "Toolchain",
    "Value",
    "YamlValue",
    "is_helper_name",
    "move_blocks",
    "nearest",
    "parameters_below",
    "rule",
    "version_key",
]
