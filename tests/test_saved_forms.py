"""Easystacks, hook files and easyblocks as people save them: none passes unread, and other files stay silent."""

import json

BLOCK = "easyconfigs:\n  - zlib-1.3.1.eb:\n      options: {rebuilt: true}\n"
DATA = {"easyconfigs": [{"zlib-1.3.1.eb": {"options": {"rebuilt": True}}}]}
FLOW = "{easyconfigs: [{zlib-1.3.1.eb: {options: {rebuilt: true}}}]}\n"
HOOK = "# für alle\ndef parse_hook(ec):\n    ec['buildopts'] = 'A=é'\n"
EASYBLOCK = "from easybuild.framework.easyblock import EasyBlock\n\nclass EB_demo(EasyBlock):\n    pass\n"
WORKFLOW = "on: push\njobs:\n  easyconfigs:\n    steps:\n      - run: eb zlib-1.3.1.eb\n"

FAULTY = {
    "flow.yml": (FLOW, "Write `rebuild`"),
    "flow-after-marker.yml": (f"%YAML 1.1\n# ours\n--- {FLOW}", "Write `rebuild`"),
    "flow-second-key.yaml": (FLOW.replace("{", "{robot: true,\n ", 1), "Write `rebuild`"),
    "flow-unclosed.yml": (FLOW[:-3], "not valid YAML"),
    "flow-misspelt.yml": ("{easyconfig: [zlib-1.3.1.eb]}\n", "top-level key"),
    "json.yml": (json.dumps(DATA, separators=(",", ":")), "Write `rebuild`"),
    "json-with-tabs.yml": (json.dumps(DATA, indent="\t"), "not valid YAML"),
    "indented.yml": ("".join(f"  {line}\n" for line in BLOCK.splitlines()), "Write `rebuild`"),
    "alias.yml": (BLOCK.replace("easyconfigs:", "all: &all") + "easyconfigs: *all\n", "Write `rebuild`"),
    "tagged.yml": (BLOCK.replace(":", ": !!seq", 1), "Write `rebuild`"),
    "misspelt-second-key.yml": ("robot: true\neasyconfig:\n  - zlib-1.3.1.eb\n", "top-level key"),
    "old-layout.yml": (
        "software:\n  zlib:\n    toolchains:\n      SYSTEM:\n        versions: [1.3]\n",
        "top-level key",
    ),
    "mark.yml": (BLOCK.replace("\n", "\r\n").encode("utf-8-sig"), "Write `rebuild`"),
    "latin-1.yml": (f"# für alle\n{FLOW}".encode("latin-1"), "not UTF-8"),
    **{f"{name}.yml": (BLOCK.encode(name), "as UTF-8") for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "utf-16-flow.yml": (FLOW.replace("\n", "\r\n").encode("utf-16"), "UTF-16"),
    "utf_16_hook.py": (HOOK.encode("utf-16"), "UTF-16"),
    "utf_16_be_easyblock.py": (EASYBLOCK.encode("utf-16-be"), "as UTF-8"),
    "undeclared.py": (HOOK.encode("latin-1"), "not UTF-8"),
    "declared.py": (f"# coding: latin-1\n{HOOK}".encode("latin-1"), "not UTF-8"),
    "wrongly_declared.py": (f"# coding: ascii\n{HOOK}", "ascii"),
    "unknown_encoding.py": (f"# coding: utf-9\n{EASYBLOCK}", "utf-9"),
    "no_parenthesis.py": (HOOK.replace("(ec)", " ec"), "does not parse"),
    "broken_class.py": (EASYBLOCK.replace("(EasyBlock)", " EasyBlock"), "does not parse"),
    "broken_import.py": (EASYBLOCK.replace("import", "imprt"), "does not parse"),
    "stray_return.py": (f"{HOOK}return\n", "outside function"),
}
UNRELATED = {
    "workflow.yml": WORKFLOW,
    "wide-workflow.yml": WORKFLOW.encode("utf-16"),
    "flow-workflow.yml": "{jobs: {easyconfigs: [zlib-1.3.1.eb]}}\n",
    "paths.yml": "{easyconfigs: /opt/easyconfigs}\n",
    "template.yml": "{{ header }}\neasy: {{ broken\n",
    "binary.yml": bytes(range(256)),
    "wide.py": "def main():\n    pass\n".encode("utf-16"),
    "latin.py": "# coding: latin-1\nNAME = 'é'\n".encode("latin-1"),
    "broken.py": "def pre_build_hook context:\n",
    "emacs.py": f"# -*- coding: utf-8-unix -*-\n# für alle\n{EASYBLOCK}",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(files)


def test_each_gets_its_findings_or_the_cause(ecreview, tmp_path):
    names = write(tmp_path, {name: content for name, (content, _) in FAULTY.items()})
    result = ecreview("check", "--force-exclude", "--format", "json", *names)
    said = {one["path"]: one["message"] for one in json.loads(result.stdout)["findings"]}
    assert {name: said.get(name) for name, (_, words) in FAULTY.items() if words not in said.get(name, "")} == {}
    assert result.returncode == 1


def test_other_files_stay_silent(ecreview, tmp_path):
    result = ecreview("check", "--force-exclude", "--format", "json", *write(tmp_path, UNRELATED))
    assert (json.loads(result.stdout)["findings"], result.returncode) == ([], 0)
    assert not any(name in result.stderr for name in UNRELATED)
