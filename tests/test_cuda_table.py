"""The table of CUDA releases, where two neighbours differ. The values are those of NVIDIA's own compilers."""

import pytest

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
