import pytest
import torch

from training import finetune
from training.finetune import Recipe, fit

INPUTS = torch.linspace(-1, 1, 40)[:, None]


def train(checkpoint, fail_at=None, seed=0):
    torch.manual_seed(0)
    model, batches = torch.nn.Linear(1, 1), []

    def loss_of(rows):
        if len(batches) == fail_at:
            raise KeyboardInterrupt
        batches.append(rows)
        return (model(INPUTS[rows]).float() - 3 * INPUTS[rows]).square().mean()

    fit(model, loss_of, [1] * 40, Recipe(10, 8, 0.3), checkpoint=checkpoint, seed=seed)
    return model.weight.item(), len(batches)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    weight, steps = train(tmp_path / "whole.pt")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "cut.pt", fail_at=20)
    assert train(tmp_path / "cut.pt") == (weight, steps - 20)
    assert weight == pytest.approx(3, abs=0.2)


def test_a_checkpoint_of_other_settings_is_not_resumed(tmp_path):
    _, steps = train(tmp_path / "run.pt")
    assert train(tmp_path / "run.pt", seed=1)[1] == steps
