"""Chooses where BERT runs."""

import torch

from classifiers.errors import UserError


def resolve_device(name: str) -> torch.device:
    """Turn `auto`, `cpu`, `cuda`, `cuda:N` or `mps` into a device that this machine has."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps"] if torch.backends.mps.is_available() else []
    present += ["cpu"]
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in present:
        choices = ", ".join(["auto", *present])
        raise UserError(f'This machine has no device "{name}". Set device to one of: {choices}.')
    return torch.device(wanted)
