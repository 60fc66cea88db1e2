"""Porting a whole easystack."""

import pytest
import yaml

from tests.port_world import NEW, OLD, OLDEST


@pytest.fixture
def stack(world):
    world.add_both("zlib", "1.2", "1.3")
    world.add("lib", "1", OLD, ["('zlib', '1.2')"])
    world.add("demo", "1", "foss/2024a", ["('lib', '1')"])
    world.add("tool", "5", "SYSTEM")

    def write(text, name="stack-2024a.yml"):
        (world.top / name).write_text(f"easyconfigs:\n{text}")
        return name

    return write


def test_entries_give_way_to_what_exists_or_to_ports(world, stack):
    text = "  # ours\n  - foss-2024a.eb\n  - 'demo-1-foss-2024a.eb'  # main\n  - zlib-1.2-GCC-13.3.0\n  - tool-5.eb\n"
    ported = world.port(stack(text), "--recursive")
    assert ported.names == ["lib-1-GCC-14.3.0.eb", "demo-1-foss-2025b.eb", "stack-2025b.yml"]
    expected = text.replace("2024a", "2025b").replace("1.2-GCC-13", "1.3-GCC-14")
    assert (ported.text, ported.code) == (f"easyconfigs:\n{expected}", 0)


def test_an_entry_that_another_needs_is_ported_first_and_only_once(world, stack):
    ported = world.port(stack("  - demo-1-foss-2024a.eb\n  - lib-1-GCC-13.3.0.eb\n", "all.yaml"))
    assert (ported.names, ported.code) == (["lib-1-GCC-14.3.0.eb", "demo-1-foss-2025b.eb", "all-2025b.yaml"], 0)


def test_recursive_can_follow_a_plain_port(world, stack):
    name = stack("  - demo-1-foss-2024a.eb\n")
    assert world.port(name).code == 1
    again = world.port(name, "--recursive")
    assert (again.names, again.code) == (["lib-1-GCC-14.3.0.eb"], 0)


def test_an_entry_starts_from_a_nearer_sibling_and_says_so(world, stack):
    world.add("lib", "0.9", OLDEST)
    ported = world.port(stack("  - lib-0.9-GCC-12.3.0.eb\n"))
    assert ported.names[0] == "lib-1-GCC-14.3.0.eb"
    assert "lib-0.9-GCC-12.3.0.eb" in ported.plan["files"][0]["reasons"][0]


def test_two_entries_that_come_to_one_file_are_listed_once(world, stack):
    world.add("zlib", "1.1", OLD)
    ported = world.port(stack("  - zlib-1.1-GCC-13.3.0.eb\n  - zlib-1.2-GCC-13.3.0.eb\n"))
    assert ported.text == "easyconfigs:\n  - zlib-1.3-GCC-14.3.0.eb\n"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", "zlib-1.3-GCC-14.3.0.eb"),
        ("        debug: true\n", {"zlib-1.3-GCC-14.3.0.eb": {"options": {"debug": True}}}),
    ],
)
def test_the_commit_that_had_the_old_file_goes(world, stack, more, expected):
    options = f"      options:\n        # the pull request\n        from-commit: {'ab' * 20}\n{more}"
    ported = world.port(stack(f"  - zlib-1.2.9-GCC-13.3.0.eb:\n{options}  - tool-5.eb\n"))
    assert yaml.safe_load(ported.text) == {"easyconfigs": [expected, "tool-5.eb"]}
    assert "pull request" not in ported.text


def test_an_unknown_entry_stays_and_is_left_to_do(world, stack):
    ported = world.port(stack("  - ghost-1-foss-2024a.eb\n"))
    assert ("ghost-1-foss-2024a.eb stays" in ported.to_do, ported.code) == (True, 1)


def test_a_toolchain_as_destination_keeps_the_entries_below_it(world, stack):
    assert world.port(stack("  - lib-1-GCC-13.3.0.eb\n"), to="foss/2025b").names[0] == "lib-1-GCC-14.3.0.eb"


def test_refusals(world, stack):
    name = stack("  - demo-1-foss-2024a.eb\n")
    assert "leave out --version" in world.refusal(name, "--to", NEW, "--version", "2")
    stack("  - mine.eb\n", "stack-2025b.yml")
    assert "stack-2025b.yml exists already" in world.refusal(name, "--to", "2025b")
    assert "bad.yml:" in world.refusal(stack("  - [a\n", "bad.yml"), "--to", "2025b")
    assert "lists nothing" in world.refusal(stack("", "empty.yml"), "--to", "2025b")


def test_cuda_and_what_is_built_for_it_become_the_generations(world, stack):
    world.add_cudas()
    world.add_for_cuda("cuDNN", "9.5", "SYSTEM", "12.6.0")
    world.add_for_cuda("cuDNN", "9.9", "SYSTEM", "12.8.0")
    world.add_for_cuda("user", "1", NEW, "12.8.0", ["('cuDNN', '9.9', versionsuffix, SYSTEM)"])
    ported = world.port(stack("  - CUDA-12.6.0.eb\n  - cuDNN-9.5-CUDA-12.6.0.eb\n"))
    assert ported.text == "easyconfigs:\n  - CUDA-12.8.0.eb\n  - cuDNN-9.9-CUDA-12.8.0.eb\n"
    assert [one["new"] for one in ported.plan["files"][-1]["differences"]] == ["12.8.0", "9.9"]
