"""A small checkout with three generations, to port in."""

import hashlib
import json

from benchmarks.oracle import parsed_by_easybuild

GCC_OF = {"2023a": "12.3.0", "2024a": "13.3.0", "2025b": "14.3.0"}
BINUTILS = {"12.3.0": "2.40", "13.3.0": "2.42", "14.3.0": "2.44"}
OLDEST, OLD, NEW = (f"GCC/{version}" for version in GCC_OF.values())


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def text_of(name, version, toolchain, needs=(), *, tools=(), suffix="", code="", easyblock=None):
    """`needs` and `tools` are the code of each tuple. `code` stands above them."""
    easyblock = easyblock or ("Tarball" if code.startswith(("source", "patches")) else "Bundle")
    display = "SYSTEM" if toolchain == "SYSTEM" else "{{'name': '{}', 'version': '{}'}}".format(*toolchain.split("/"))
    lists = [
        f"{parameter} = [\n" + "".join(f"    {one}{'' if '#' in one else ','}\n" for one in listed) + "]"
        for parameter, listed in (("builddependencies", tools), ("dependencies", needs))
        if listed
    ]
    paragraphs = [
        f"easyblock = '{easyblock}'",
        f"name = '{name}'\nversion = '{version}'" + (f"\nversionsuffix = '{suffix}'" if suffix else ""),
        f"homepage = 'https://example.org/{name}'\ndescription = 'A demonstration.'",
        f"toolchain = {display}",
        code.strip("\n"),
        *lists,
        "sanity_check_paths = {\n    'files': ['share/%(name)s.txt'],\n    'dirs': [],\n}",
        "moduleclass = 'tools'\n",
    ]
    return "\n\n".join(filter(None, paragraphs))


def python_packages(*items):
    listed = "".join(
        f"    ('{name}', '{version}', {{\n        'checksums': ['{digest(name + version)}'],\n    }}),\n"
        for name, version in items
    )
    return f"exts_defaultclass = 'PythonPackage'\nexts_list = [\n{listed}]"


class World:
    def __init__(self, top, ecreview):
        self.top, self.root, self._ecreview = top, top / "easybuild" / "easyconfigs", ecreview
        suite = top / "test" / "easyconfigs" / "easyconfigs.py"
        suite.parent.mkdir(parents=True)
        suite.touch()
        for label, gcc in GCC_OF.items():
            binutils = f"('binutils', '{BINUTILS[gcc]}'"
            self.add("binutils", BINUTILS[gcc], "SYSTEM")
            self.add("GCCcore", gcc, "SYSTEM", tools=[f"{binutils})"])
            self.add("binutils", BINUTILS[gcc], f"GCCcore/{gcc}")
            self.add("GCC", gcc, "SYSTEM", [f"('GCCcore', '{gcc}')", f"{binutils}, '', ('GCCcore', '{gcc}'))"])
            for name in ("gompi", "gfbf", "foss"):
                self.add(name, label, "SYSTEM", [f"('GCC', '{gcc}')"], easyblock="Toolchain")

    def add(self, name, version, toolchain, needs=(), *, named=None, **more):
        """`named` is the suffix in the file's name, where the suffix has templates."""
        middle = "" if toolchain == "SYSTEM" else f"-{toolchain.replace('/', '-')}"
        file_name = f"{name}-{version}{middle}{more.get('suffix', '') if named is None else named}.eb"
        return self.write(name, file_name, text_of(name, version, toolchain, needs, **more))

    def write(self, name, file_name, text):
        path = self.root / name[0].lower() / name / file_name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def add_both(self, name, old, new, **more):
        self.add(name, old, OLD, **more)
        self.add(name, new, NEW, **more)

    def add_users(self, count, toolchain, needs=(), *, stem="user", **more):
        for number in range(count):
            self.add(f"{stem}{'abcdefgh'[number]}", "1", toolchain, needs, **more)

    def add_cudas(self):
        for version in ("12.6.0", "12.8.0", "12.9.1"):
            self.add("CUDA", version, "SYSTEM")

    def add_for_cuda(self, name, version, toolchain, cuda, needs=()):
        needs = [f"('CUDA', '{cuda}', '', SYSTEM)", *needs]
        return self.add(name, version, toolchain, needs, suffix="-CUDA-%(cudaver)s", named=f"-CUDA-{cuda}")

    def files(self):
        return {path: path.read_bytes() for path in self.top.rglob("*") if path.is_file() and ".git" not in path.parts}

    def run(self, *arguments, **options):
        return self._ecreview("port", *arguments, **{"cwd": self.top, **options})

    def port(self, *arguments, to="2025b", **options):
        result = self.run(*arguments, *(["--to", to] if to else []), "--format", "json", **options)
        assert result.returncode in (0, 1), result.stderr
        return Ported(options.get("cwd", self.top), json.loads(result.stdout), result.returncode)

    def refusal(self, *arguments, **options):
        """All that it says, once it is clear that nothing is written."""
        before = self.files()
        result = self.run(*arguments, **options)
        assert (result.returncode, self.files()) == (2, before)
        assert "Traceback" not in result.stderr
        return result.stdout + result.stderr


class Ported:
    """The plan, and its last file."""

    def __init__(self, folder, plan, code):
        self.plan, self.code = plan, code
        self.paths = [folder / one["path"] for one in plan["files"]]
        self.names = [path.name for path in self.paths]
        self.path = self.paths[-1]
        self.reasons, self.to_do = (" ".join(plan["files"][-1][key]) for key in ("reasons", "to_do"))
        self.errors = [one["rule"] for one in plan["findings"] if one["severity"] == "error"]

    @property
    def text(self):
        return self.path.read_text()

    @property
    def values(self):
        """As EasyBuild's own parser reads it."""
        return parsed_by_easybuild(self.text)

    @property
    def versions(self):
        listed = [*self.values.get("builddependencies", ()), *self.values.get("dependencies", ())]
        return {one[0]: one[1] for one in listed}
