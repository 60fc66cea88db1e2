"""The public API is documented, and keeps what has been released."""

import json

import pytest

from ecreview import api, testing
from tests.api.reference import markdown
from tests.api.snapshot import RELEASED, breaks, renew, snapshot
from tests.api.surface import read_surface
from tests.support import PROJECT


@pytest.fixture(scope="module")
def surface():
    return read_surface(PROJECT)


def undocumented(surface):
    classes = [one for names in surface.values() for one in names if one.kind != "alias"]
    everything = [*classes, *(member for one in classes for member in one.members)]
    return sorted(
        {f"{one.place}: {one.owner}.{one.name}".replace(" .", " ") for one in everything if not one.docstring}
    )


def test_the_reference_is_generated_from_the_docstrings(surface, expect):
    expect(PROJECT / "docs" / "api.md", markdown(surface).encode())


def test_every_public_member_has_a_docstring(surface):
    missing = undocumented(surface)
    assert not missing, "\n".join(["These have no docstring:", *missing])


def test_what_is_released_keeps_working(surface):
    broken = breaks(json.loads(RELEASED.read_text()), snapshot(surface))
    assert not broken, "\n".join(["Plug-ins rely on these. Keep them, and add what is new beside them:", *broken])


@pytest.mark.parametrize("module", [api, testing], ids=lambda module: module.__name__)
def test_the_source_says_what_python_gives(surface, module):
    """The other tests read the source, while `ecreview.api` imports each name only when it is asked for."""
    assert {one.name for one in surface[module.__name__]} == set(module.__all__)
    for one in surface[module.__name__]:
        live = getattr(module, one.name)
        if one.kind != "constant":
            assert live.__module__ == one.place.removesuffix(".py").replace("/", ".")
        if one.kind == "tuple":
            assert list(live._fields) == [name for name, _, _ in one.parameters]
        if one.kind in ("class", "tuple"):
            ours = [base for base in live.__mro__ if base.__module__.startswith("ecreview.")]
            public = {name for base in ours for name in vars(base) if not name.startswith("_")}
            assert public <= {member.name for member in one.members}, one.name


LIBRARY = """
from typing import NamedTuple

LIMIT = 1

class Place(NamedTuple):
    line: int
    column: int = 0

class Hidden:
    def far(self): ...

class Base:
    def inherited(self): ...

class Thing(Base):
    def __init__(self):
        self.size = 0
        self.left, self.right = 1, 2

    @property
    def hidden(self) -> Hidden: ...

    def find(self, name, limit=1, *, deep=False): ...
"""
API = """
from ecreview.library import LIMIT, Place, Thing

__all__ = ["LIMIT", "Place", "Thing"]
"""


@pytest.fixture
def checkout(tmp_path):
    """Write a small library, with one change."""

    def write(old="", new=""):
        assert old in LIBRARY + API
        (tmp_path / "ecreview").mkdir(exist_ok=True)
        for name, text in {"__init__": "", "library": LIBRARY, "api": API}.items():
            (tmp_path / "ecreview" / f"{name}.py").write_text(text.replace(old, new))
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"LIMIT", ', "", "api.LIMIT is gone"),
        ("def find(", "def search(", "api.Thing.find is gone"),
        ("self.size", "self._size", "api.Thing.size is gone"),
        ("self.left,", "self.first,", "api.Thing.left is gone"),
        ("Thing(Base)", "Thing", "api.Thing.inherited is gone"),
        ("def far", "def near", "Hidden.far is gone"),
        ("@property", "", "api.Thing.hidden has changed from attribute to method"),
        ("name, limit", "word, limit", "from (name, limit=1, *, deep=False) to (word, limit=1, *, deep=False)"),
        ("deep=", "is_deep=", "to (name, limit=1, *, is_deep=False)"),
        ("limit=1", "limit=2", "to (name, limit=2, *, deep=False)"),
        ("limit=1", "limit", "to (name, limit, *, deep=False)"),
        ("limit=1", "start=0, limit=1", "to (name, start=0, limit=1, *, deep=False)"),
        ("limit=1, *", "*, limit=1", "to (name, *, limit=1, deep=False)"),
        ("name, limit", "name, /, limit", "to (name, /, limit=1, *, deep=False)"),
        ("deep=False", "deep=False, where", "to (name, limit=1, *, deep=False, where)"),
        ("column: int = 0", "column: int = 0\n    end: int = 0", "from (line, column=0) to (line, column=0, end=0)"),
        ("line: int\n    column: int = 0", "column: int\n    line: int = 0", "to (column, line=0)"),
        ("Place(NamedTuple)", "Place", "api.Place has changed from tuple to class"),
    ],
)
def test_a_break_is_caught(checkout, old, new, complaint):
    released = snapshot(read_surface(checkout()))
    (found,) = breaks(released, snapshot(read_surface(checkout(old, new))))
    assert found.endswith(complaint)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 1", "LIMIT = 2"),
        ('Thing\n\n__all__ = ["', 'Thing, Hidden\n\n__all__ = ["Hidden", "'),
        ("def far(self): ...", "def far(self): ...\n    def near(self): ..."),
        ("column: int = 0", "column: int = 0\n    @property\n    def end(self): ..."),
        ("self.size = 0", "pass\n    @lazy\n    def size(self): ...\n    def __init__(self):"),
        ("limit=1", "limit=1, start=0"),
        ("deep=False", "quiet=True, deep=False"),
        ("name, limit", "name=None, limit"),
        ("*, deep", "deep"),
    ],
)
def test_an_addition_passes(checkout, old, new):
    released = snapshot(read_surface(checkout()))
    assert breaks(released, snapshot(read_surface(checkout(old, new)))) == []


def test_renewing_records_additions_and_refuses_breaks(checkout, tmp_path):
    path = tmp_path / "released.json"
    renew(checkout(), path)
    renew(checkout("self.size = 0", "self.size = self.weight = 0"), path)
    assert "api.Thing.weight" in json.loads(path.read_text())
    with pytest.raises(SystemExit, match=r"api\.Thing\.weight is gone"):
        renew(checkout(), path)
    assert "api.Thing.weight" in json.loads(path.read_text())


def test_a_missing_docstring_is_named_where_it_belongs(checkout):
    missing = undocumented(read_surface(checkout("self.size = 0", 'self.size = 0\n        """In bytes."""')))
    assert {"ecreview/library.py: Base.inherited", "ecreview/library.py: Place.line"} <= set(missing)
    assert "ecreview/library.py: Thing.size" not in missing
