import pytest
import torch

from baxter_push.errors import InputError
from baxter_push.policy.header import format_version
from baxter_push.policy.tensor_files import read_tensors, write_tensors


@pytest.mark.parametrize("version", [1, 2])
def test_every_version_up_to_the_readers_opens(tmp_path, version):
    path = tmp_path / "file"
    write_tensors(path, "checkpoint", version, {"key": 1}, {"weight": torch.ones(1)})
    header, tensors = read_tensors(path, "checkpoint", 2, limit_mb=1)
    assert (header, list(tensors), format_version(path)) == ({"key": 1}, ["weight"], version)


@pytest.mark.parametrize("version", [0, 3, "1"])
def test_any_other_version_is_refused(tmp_path, version):
    write_tensors(tmp_path / "file", "checkpoint", version, {}, {"weight": torch.ones(1)})
    with pytest.raises(InputError, match="upgrade"):
        read_tensors(tmp_path / "file", "checkpoint", 2, limit_mb=1)
