"""Run upstream's per-file and per-pull-request tests on single files: CHECKOUT TREE RESULT [A|M]:PATH...

The tests come from CHECKOUT, the files from TREE. EasyBuild caches by path, so each tree needs a process of its own.
"""

import json
import os
import sys

from benchmarks.oracle import spare_lmod

SKIPPED = ("test_pr_https",)  # needs the network
ON_ALL_FILES = ("test_deps", "test_downloadable_or_instructions", "test_sanity_check_paths", "test_r_libs_site_env_var")


def failures(tests, status, path):
    from easybuild.framework.easyconfig.style import check_easyconfigs_style

    suite, case = tests.EasyConfigTest, tests.EasyConfigTest()
    tests.get_files_from_diff = lambda diff_filter, ext: [path] if diff_filter == status and path.endswith(ext) else []
    suite._parsed_easyconfigs, suite._parsed_all_easyconfigs = [], True
    suite._changed_ecs = suite._changed_patches = None
    names = [name for name in dir(suite) if name.startswith(("test_pr_", "test_ec_")) and name not in SKIPPED]
    steps = [getattr(case, name) for name in [*names, *ON_ALL_FILES]]
    if path.endswith(".eb"):
        steps.insert(0, lambda: tests.template_easyconfig_test(case, path))
        steps.append(lambda: case.assertEqual(check_easyconfigs_style([path]), 0, "style"))
    found = []
    for step in steps:
        try:
            step()
        except Exception as error:
            found.append(" ".join(str(error).split())[:300])
    return list(dict.fromkeys(found))


def main():
    checkout, tree, result, *changes = sys.argv[1:]
    os.environ.update(GITHUB_EVENT_NAME="pull_request", GITHUB_BASE_REF="develop")
    sys.path.insert(0, os.path.join(checkout, "test", "easyconfigs"))
    spare_lmod()
    import easyconfigs as tests

    tests.get_paths_for = lambda *_, **__: [os.path.join(tree, "easybuild", "easyconfigs")]
    tests.EasyConfigTest.setUpClass()
    verdicts = {change[2:]: failures(tests, change[0], os.path.join(tree, change[2:])) for change in changes}
    tests.EasyConfigTest.tearDownClass()
    with open(result, "w") as stream:
        json.dump(verdicts, stream)


if __name__ == "__main__":
    main()
