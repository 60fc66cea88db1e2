"""The table of CUDA releases, where two neighbours differ. The values are those of NVIDIA's own compilers."""

import subprocess
import sys

import pytest

from ecreview.api import table
from ecreview_checks.cuda._forms import FLAGS_BY_LOOP
from tests.git_repository import easyconfig


@pytest.mark.parametrize(("cuda", "is_refused"), [("13.3.1", True), ("13.4.1", False)])
def test_gcc_16_and_capability_10_7_start_with_cuda_13_4(ecreview, tmp_path, cuda, is_refused):
    extra = "cuda_compute_capabilities = ['10.7', '10.7a', '10.7f']"
    text = easyconfig(dependencies=[f"('CUDA', '{cuda}', '', SYSTEM)"], extra=extra).replace("13.3.0", "16.1.0")
    (tmp_path / "a.eb").write_text(text)
    printed = ecreview("check", "--select", "cuda", "--format", "concise").stdout
    assert "Checked 1 file" in printed
    assert ("accepts GCC up to 15" in printed) == is_refused
    assert all((f"`{name}`" in printed) == is_refused for name in ("10.7", "10.7a", "10.7f")), printed


TEMPLATE_VALUES = """
from easybuild.framework.easyconfig import templates
templates.build_option = lambda name, **_: ['8.0', '9.0'] if name == 'cuda_compute_capabilities' else None
values = templates.template_constant_dict({'name': 'demo', 'version': '1.0'})
values.update({alias: values.get(name) for alias, name in templates.ALTERNATIVE_EASYCONFIG_TEMPLATES.items()})
print(sorted((name, value) for name, value in values.items() if name.startswith('cuda_') and value))
"""


def test_the_forms_of_the_templates_are_easybuilds():
    printed = subprocess.run([sys.executable, "-c", TEMPLATE_VALUES], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(sorted(table("cuda")["templates"].items()))


def test_a_template_gives_each_form_that_is_read():
    facts = table("cuda")
    assert {form for forms in facts["forms_by_reader"].values() for form in forms} <= {*facts["templates"].values()}


def test_the_advised_loop_gives_the_flags_for_each_gpu():
    command = f'echo "{FLAGS_BY_LOOP}"' % table("cuda")["templates"]
    printed = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=True).stdout
    assert printed == "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90\n"
