import pytest
import torch

from scanmend.core.context import Context
from scanmend.core.nets.device import within_memory

CUDA = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
MPS = RuntimeError("MPS backend out of memory (MPS allocated: 5.1 GB)")


@pytest.mark.parametrize("error", [CUDA, MPS])
@pytest.mark.parametrize(
    ("room", "expected", "notes"),
    [(2000, ("cuda", 1280), 0), (500, ("cuda", 426), 1), (0, ("cpu", 1280), 2)],
)
def test_a_full_gpu_falls_back_to_smaller_tiles_and_then_the_cpu(error, room, expected, notes):
    def fill(context):
        if context.device != "cpu" and context.tile > room:
            raise error
        return context.device, context.tile

    context = Context("cuda")
    assert within_memory(fill, context) == expected
    assert len(context.notes) == notes


def test_other_errors_are_not_hidden():
    def fill(context):
        raise RuntimeError("shapes differ")

    context = Context("cuda")
    with pytest.raises(RuntimeError, match="shapes differ"):
        within_memory(fill, context)
    assert not context.notes
