import logging

import pytest
import torch

from classifiers.bert import device
from classifiers.bert.device import choose_device, unused_gpu
from classifiers.errors import UserError

OLD_DRIVER = "The NVIDIA driver on your system is too old.\nPlease update your GPU driver."


@pytest.fixture(autouse=True)
def undecided(caplog):
    caplog.set_level(logging.INFO)
    device._automatic.cache_clear()
    yield
    device._automatic.cache_clear()


@pytest.fixture
def cards(monkeypatch):
    """Pretend to have CUDA cards: a list with each one's error, or None where it works."""
    errors, ones = [], torch.ones

    def ones_on(*shape, dtype, device):
        if error := errors[torch.device(device).index]:
            raise error
        return ones(*shape)

    monkeypatch.setattr(device, "gpu_present", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(errors))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", ones_on)
    return errors


def test_auto_takes_the_first_card_that_works(cards):
    cards += [torch.OutOfMemoryError("out of memory"), None]
    assert choose_device("auto") == choose_device("cuda:1") == "cuda:1"
    assert unused_gpu("auto") is None
    assert 'device = "cpu"' in unused_gpu("cpu")


@pytest.mark.parametrize("kind", [RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError])
def test_auto_falls_back_from_a_broken_card_with_one_log_line(cards, caplog, kind):
    cards.append(kind(OLD_DRIVER))
    assert choose_device("auto") == choose_device("auto") == "cpu"
    (line,) = caplog.text.splitlines()
    assert "too old" in line
    assert "too old" in unused_gpu("auto")
    with pytest.raises(UserError, match=r"cuda:0 does not work.*too old.*Update"):
        choose_device("cuda")


def test_a_gpu_that_torch_cannot_see_is_reported(cards):
    assert choose_device("auto") == "cpu"
    assert "cannot see it" in unused_gpu("auto")


def test_an_absent_device_is_a_clear_error(cards):
    cards.append(None)
    with pytest.raises(UserError, match=r'no device "cuda:9".*auto, cuda:0, cpu'):
        choose_device("cuda:9")


def test_without_the_extra_auto_is_the_cpu_and_cuda_names_the_extra(cards, monkeypatch):
    cards.append(None)
    monkeypatch.setattr(device, "has_extra", lambda extra: False)
    assert choose_device("auto") == "cpu"
    assert "gpu extra" in unused_gpu("auto")
    with pytest.raises(UserError, match="needs the gpu extra"):
        choose_device("cuda")


def test_without_a_gpu_there_is_nothing_to_report(monkeypatch):
    monkeypatch.setattr(device, "gpu_present", lambda: False)
    assert choose_device("auto") == "cpu"
    assert unused_gpu("auto") is unused_gpu("cpu") is None
