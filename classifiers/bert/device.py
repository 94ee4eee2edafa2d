"""Chooses where BERT runs. torch is imported only where there may be a GPU to use."""

import logging
import platform
import shutil
import warnings
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.errors import UserError
from classifiers.extras import has_extra, missing_extra

if TYPE_CHECKING:
    import torch

CPU = "cpu"
# NVIDIA's driver, the same under WSL, and AMD's ROCm, which torch also calls "cuda".
_DRIVER_FILES = ("/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1", "/dev/kfd")

log = logging.getLogger(__name__)


def choose_device(name: str) -> str:
    """Turn `auto`, `cpu`, `cuda`, `cuda:N` or `mps` into a device that works on this machine."""
    if name == CPU:
        return CPU
    if name == "auto":
        return _automatic()[0]
    if not has_extra("gpu"):
        raise missing_extra("gpu", f'device = "{name}"')
    wanted, present = "cuda:0" if name == "cuda" else name, _listed_gpus()
    if wanted not in present:
        choices = ", ".join(["auto", *present, CPU])
        raise UserError(f'This machine has no device "{name}". Set device to one of: {choices}.')
    if fault := _fault(wanted):
        raise UserError(f'{fault}. Update its driver, or set device to "auto" or "cpu".')
    return wanted


def resolve_device(name: str) -> "torch.device":
    """Choose a device for code that runs on torch, even on the CPU."""
    import torch

    return torch.device(choose_device(name))


def unused_gpu(name: str) -> str | None:
    """If this machine has a GPU that the `device` setting leaves unused, say why."""
    if name == CPU and gpu_present():
        return 'This machine has a GPU, unused because device = "cpu".'
    if name == "auto" and (cause := _automatic()[1]):
        return f"This machine has a GPU, unused because {cause}. The CPU is enough for the bot."
    return None


def gpu_present() -> bool:
    """Look for a GPU's driver, which takes none of the seconds and memory that torch does."""
    return (
        (platform.system(), platform.machine()) == ("Darwin", "arm64")
        or any(Path(path).exists() for path in _DRIVER_FILES)
        or shutil.which("nvidia-smi") is not None
    )


@cache
def _automatic() -> tuple[str, str | None]:
    """Return the first GPU that works, or else the CPU and why a GPU that is present is unused."""
    if not gpu_present():
        log.info("running on the CPU: there is no GPU")
        return CPU, None
    if not has_extra("gpu"):
        log.info("running on the CPU: the gpu extra is not installed")
        return CPU, "the gpu extra is not installed"
    cause: str | None = "the installed torch cannot see it"
    for device in _listed_gpus():
        if not (cause := _fault(device)):
            log.info("running on %s", device)
            return device, None
    log.warning("running on the CPU, not the GPU: %s", cause)
    return CPU, cause


def _listed_gpus() -> list[str]:
    """Name the GPUs that torch counts, which include those that an old driver cannot use."""
    import torch

    with warnings.catch_warnings(action="ignore"):
        cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return [*cards, "mps"] if torch.backends.mps.is_available() else cards


def _fault(device: str) -> str | None:
    """Compute on a GPU, and say what went wrong, if anything."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            square = torch.ones(8, 8, dtype=torch.float16, device=device)
            (square @ square).sum().item()
    # torch raises unrelated types for an old driver, an old card and a full one.
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0]
        return f"{device} does not work ({first_line})"
    return None
