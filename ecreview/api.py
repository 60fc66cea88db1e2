"""All that a rule may import. What is named here, and its public attributes, keep working in every later release."""

import importlib
from typing import TYPE_CHECKING

# A name's module is imported when a rule first asks for the name, so that a run pays only for what it uses.
_NAMES = {
    "archives.archive": ("Archive", "ArchiveFault"),
    "archives.archives": ("Archives",),
    "archives.misses": ("Miss",),
    "archives.needs.need": ("Need",),
    "archives.needs.shortfalls": ("Shortfall",),
    "archives.patching.applying": ("PatchVerdict", "Rejection"),
    "engine.finding": ("Finding", "Fix", "Severity"),
    "engine.rule": ("Rule", "rule"),
    "engine.spelling": ("listed", "nearest"),
    "engine.suppression": ("IdleSuppression",),
    "evaluation.phrases": ("Phrase", "phrase_of", "phrases_in"),
    "evaluation.placing": ("placed_text",),
    "evaluation.statements": ("Assignment",),
    "evaluation.value": ("UNKNOWN", "Value"),
    "knowledge.compilers": ("is_based_on",),
    "knowledge.environment": ("root_variable",),
    "knowledge.facts": ("Easyblock", "Knowledge"),
    "knowledge.parameters": ("ACCUMULATING_PARAMETERS", "CUSTOMARY_ORDER", "ITERATED_OPTIONS", "parameters_below"),
    "knowledge.tables": ("table",),
    "model.commands": ("Command", "CommandLine", "commands_of"),
    "model.easyconfig.addresses": ("addresses_in", "split_url"),
    "model.easyconfig.checksum_edits": ("replace_checksum",),
    "model.easyconfig.checksums": ("is_sha256",),
    "model.easyconfig.constants": ("Constant", "constant_for"),
    "model.easyconfig.counterparts": ("PartChange", "digests_by_file", "part_changes"),
    "model.easyconfig.defaults": ("Default", "default_of"),
    "model.easyconfig.dependency": ("Dependency", "Requirement"),
    "model.easyconfig.downloads": ("Download", "downloads_of", "patches_in", "sources_in"),
    "model.easyconfig.edits": (
        "add_dependency",
        "dependency_code",
        "remove_dependency",
        "remove_extension",
        "switch_version",
    ),
    "model.easyconfig.footers": ("Footer", "footers_of"),
    "model.easyconfig.installed_paths": ("InstalledPath", "checked_paths", "command_folders", "module_paths"),
    "model.easyconfig.names": ("is_helper_name",),
    "model.easyconfig.patch_edits": ("remove_patch",),
    "model.easyconfig.reach": ("feeds_only", "only_dependencies_read"),
    "model.easyconfig.revisions": ("Clone", "Commit", "commit_in", "differ_in_numbers"),
    "model.easyconfig.sections": ("Component", "Easyconfig", "Extension", "Section", "Setting", "String"),
    "model.easyconfig.source_edits": ("store_as",),
    "model.easyconfig.sources": ("Checksum", "Patch", "Source"),
    "model.easyconfig.template_scope": (
        "has_own_templates",
        "is_easyblock_template",
        "missing_for_template",
        "template_for",
    ),
    "model.easyconfig.toolchain": ("SYSTEM", "Toolchain"),
    "model.easystack.stack": ("Easystack", "EasystackEntry"),
    "model.easystack.values": ("YamlValue",),
    "model.patch_file": ("PatchFile",),
    "model.python.file": ("Access", "PythonFile"),
    "model.python.strings": ("UNKNOWN_TEXT",),
    "model.versions": ("package_order", "release_key", "version_key"),
    "repository.checksum_lists": ("ChecksumList", "Pairing"),
    "repository.choice": ("Choice",),
    "repository.dependents": ("dependents",),
    "repository.entry": ("Entry", "package_key"),
    "repository.generations": ("Generation",),
    "repository.lineage": ("has_precedents", "has_successor", "precedents", "predecessors", "successors"),
    "repository.listings": ("listings_of",),
    "repository.local_files": ("LocalFile",),
    "repository.lowest_toolchain": ("lowest_toolchain", "offered_by"),
    "repository.namesakes": ("namesakes",),
    "repository.packages": ("Package", "language_of", "package_of"),
    "repository.pools": ("Usage",),
    "repository.providers": ("Provider",),
    "repository.repository": ("Repository",),
    "repository.shared_checksums": ("SharedDigest",),
    "repository.siblings": ("variant_of",),
    "repository.toolchain_use": ("toolchain_use",),
    "repository.traits": ("Trait", "lost_traits"),
    "storage.memory": ("remembered",),
    "syntax.blocks": ("Block", "move_blocks"),
    "syntax.commented_code": ("CommentedCode", "commented_code"),
    "syntax.edit_effects": ("code_after", "keeps_alignment", "lines_fit"),
    "syntax.items": ("spread_items",),
    "syntax.literals": ("Literal", "literals_in"),
    "syntax.module_code": ("FooterCall", "FooterName"),
    "syntax.parsing": ("BrokenFile",),
    "syntax.placement": ("Fragment", "PlacedText"),
    "syntax.shell": ("Call", "Variable", "Word"),
    "syntax.source": ("Comment", "SourceFile"),
    "syntax.span": ("BYTE_ORDER_MARK", "Edit", "MAX_LINE_LENGTH", "Span"),
    "syntax.split_items": ("SplitItem", "split_items"),
    "syntax.style.checking": ("style_faults",),
    "syntax.style.excuses": ("flake8_excuses", "pycodestyle_excuses"),
    "syntax.style.fault": ("StyleFault",),
    "syntax.style.wrapping": ("LongLine",),
}

if TYPE_CHECKING:
    from ecreview.archives.archive import Archive, ArchiveFault
    from ecreview.archives.archives import Archives
    from ecreview.archives.misses import Miss
    from ecreview.archives.needs.need import Need
    from ecreview.archives.needs.shortfalls import Shortfall
    from ecreview.archives.patching.applying import PatchVerdict, Rejection
    from ecreview.engine.finding import Finding, Fix, Severity
    from ecreview.engine.rule import Rule, rule
    from ecreview.engine.spelling import listed, nearest
    from ecreview.engine.suppression import IdleSuppression
    from ecreview.evaluation.phrases import Phrase, phrase_of, phrases_in
    from ecreview.evaluation.placing import placed_text
    from ecreview.evaluation.statements import Assignment
    from ecreview.evaluation.value import UNKNOWN, Value
    from ecreview.knowledge.compilers import is_based_on
    from ecreview.knowledge.environment import root_variable
    from ecreview.knowledge.facts import Easyblock, Knowledge
    from ecreview.knowledge.parameters import (
        ACCUMULATING_PARAMETERS,
        CUSTOMARY_ORDER,
        ITERATED_OPTIONS,
        parameters_below,
    )
    from ecreview.knowledge.tables import table
    from ecreview.model.commands import Command, CommandLine, commands_of
    from ecreview.model.easyconfig.addresses import addresses_in, split_url
    from ecreview.model.easyconfig.checksum_edits import replace_checksum
    from ecreview.model.easyconfig.checksums import is_sha256
    from ecreview.model.easyconfig.constants import Constant, constant_for
    from ecreview.model.easyconfig.counterparts import PartChange, digests_by_file, part_changes
    from ecreview.model.easyconfig.defaults import Default, default_of
    from ecreview.model.easyconfig.dependency import Dependency, Requirement
    from ecreview.model.easyconfig.downloads import Download, downloads_of, patches_in, sources_in
    from ecreview.model.easyconfig.edits import (
        add_dependency,
        dependency_code,
        remove_dependency,
        remove_extension,
        switch_version,
    )
    from ecreview.model.easyconfig.footers import Footer, footers_of
    from ecreview.model.easyconfig.installed_paths import InstalledPath, checked_paths, command_folders, module_paths
    from ecreview.model.easyconfig.names import is_helper_name
    from ecreview.model.easyconfig.patch_edits import remove_patch
    from ecreview.model.easyconfig.reach import feeds_only, only_dependencies_read
    from ecreview.model.easyconfig.revisions import Clone, Commit, commit_in, differ_in_numbers
    from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section, Setting, String
    from ecreview.model.easyconfig.source_edits import store_as
    from ecreview.model.easyconfig.sources import Checksum, Patch, Source
    from ecreview.model.easyconfig.template_scope import (
        has_own_templates,
        is_easyblock_template,
        missing_for_template,
        template_for,
    )
    from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
    from ecreview.model.easystack.stack import Easystack, EasystackEntry
    from ecreview.model.easystack.values import YamlValue
    from ecreview.model.patch_file import PatchFile
    from ecreview.model.python.file import Access, PythonFile
    from ecreview.model.python.strings import UNKNOWN_TEXT
    from ecreview.model.versions import package_order, release_key, version_key
    from ecreview.repository.checksum_lists import ChecksumList, Pairing
    from ecreview.repository.choice import Choice
    from ecreview.repository.dependents import dependents
    from ecreview.repository.entry import Entry, package_key
    from ecreview.repository.generations import Generation
    from ecreview.repository.lineage import has_precedents, has_successor, precedents, predecessors, successors
    from ecreview.repository.listings import listings_of
    from ecreview.repository.local_files import LocalFile
    from ecreview.repository.lowest_toolchain import lowest_toolchain, offered_by
    from ecreview.repository.namesakes import namesakes
    from ecreview.repository.packages import Package, language_of, package_of
    from ecreview.repository.pools import Usage
    from ecreview.repository.providers import Provider
    from ecreview.repository.repository import Repository
    from ecreview.repository.shared_checksums import SharedDigest
    from ecreview.repository.siblings import variant_of
    from ecreview.repository.toolchain_use import toolchain_use
    from ecreview.repository.traits import Trait, lost_traits
    from ecreview.storage.memory import remembered
    from ecreview.syntax.blocks import Block, move_blocks
    from ecreview.syntax.commented_code import CommentedCode, commented_code
    from ecreview.syntax.edit_effects import code_after, keeps_alignment, lines_fit
    from ecreview.syntax.items import spread_items
    from ecreview.syntax.literals import Literal, literals_in
    from ecreview.syntax.module_code import FooterCall, FooterName
    from ecreview.syntax.parsing import BrokenFile
    from ecreview.syntax.placement import Fragment, PlacedText
    from ecreview.syntax.shell import Call, Variable, Word
    from ecreview.syntax.source import Comment, SourceFile
    from ecreview.syntax.span import BYTE_ORDER_MARK, MAX_LINE_LENGTH, Edit, Span
    from ecreview.syntax.split_items import SplitItem, split_items
    from ecreview.syntax.style.checking import style_faults
    from ecreview.syntax.style.excuses import flake8_excuses, pycodestyle_excuses
    from ecreview.syntax.style.fault import StyleFault
    from ecreview.syntax.style.wrapping import LongLine
else:
    _MODULES = {name: module for module, names in _NAMES.items() for name in names}

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(importlib.import_module(f"ecreview.{_MODULES[name]}"), name))

    def __dir__():
        return sorted({*globals(), *_MODULES})


__all__ = [
    "ACCUMULATING_PARAMETERS",
    "BYTE_ORDER_MARK",
    "CUSTOMARY_ORDER",
    "ITERATED_OPTIONS",
    "MAX_LINE_LENGTH",
    "SYSTEM",
    "UNKNOWN",
    "UNKNOWN_TEXT",
    "Access",
    "Archive",
    "ArchiveFault",
    "Archives",
    "Assignment",
    "Block",
    "BrokenFile",
    "Call",
    "Checksum",
    "ChecksumList",
    "Choice",
    "Clone",
    "Command",
    "CommandLine",
    "Comment",
    "CommentedCode",
    "Commit",
    "Component",
    "Constant",
    "Default",
    "Dependency",
    "Download",
    "Easyblock",
    "Easyconfig",
    "Easystack",
    "EasystackEntry",
    "Edit",
    "Entry",
    "Extension",
    "Finding",
    "Fix",
    "Footer",
    "FooterCall",
    "FooterName",
    "Fragment",
    "Generation",
    "IdleSuppression",
    "InstalledPath",
    "Knowledge",
    "Literal",
    "LocalFile",
    "LongLine",
    "Miss",
    "Need",
    "Package",
    "Pairing",
    "PartChange",
    "Patch",
    "PatchFile",
    "PatchVerdict",
    "Phrase",
    "PlacedText",
    "Provider",
    "PythonFile",
    "Rejection",
    "Repository",
    "Requirement",
    "Rule",
    "Section",
    "Setting",
    "Severity",
    "SharedDigest",
    "Shortfall",
    "Source",
    "SourceFile",
    "Span",
    "SplitItem",
    "String",
    "StyleFault",
    "Toolchain",
    "Trait",
    "Usage",
    "Value",
    "Variable",
    "Word",
    "YamlValue",
    "add_dependency",
    "addresses_in",
    "checked_paths",
    "code_after",
    "command_folders",
    "commands_of",
    "commented_code",
    "commit_in",
    "constant_for",
    "default_of",
    "dependency_code",
    "dependents",
    "differ_in_numbers",
    "digests_by_file",
    "downloads_of",
    "feeds_only",
    "flake8_excuses",
    "footers_of",
    "has_own_templates",
    "has_precedents",
    "has_successor",
    "is_based_on",
    "is_easyblock_template",
    "is_helper_name",
    "is_sha256",
    "keeps_alignment",
    "language_of",
    "lines_fit",
    "listed",
    "listings_of",
    "literals_in",
    "lost_traits",
    "lowest_toolchain",
    "missing_for_template",
    "module_paths",
    "move_blocks",
    "namesakes",
    "nearest",
    "offered_by",
    "only_dependencies_read",
    "package_key",
    "package_of",
    "package_order",
    "parameters_below",
    "part_changes",
    "patches_in",
    "phrase_of",
    "phrases_in",
    "placed_text",
    "precedents",
    "predecessors",
    "pycodestyle_excuses",
    "release_key",
    "remembered",
    "remove_dependency",
    "remove_extension",
    "remove_patch",
    "replace_checksum",
    "root_variable",
    "rule",
    "sources_in",
    "split_items",
    "split_url",
    "spread_items",
    "store_as",
    "style_faults",
    "successors",
    "switch_version",
    "table",
    "template_for",
    "toolchain_use",
    "variant_of",
    "version_key",
]
