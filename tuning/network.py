"""Westley's gating network in PyTorch, and its training loop."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from rpsarena.strategies.westley import gating
from rpsarena.strategies.westley.ensemble import TIMESCALE_COUNT
from rpsarena.strategies.westley.phasors import MOVE_PHASORS
from tuning.dataset import QUANTISATION_SCALE, Dataset

BATCH_SIZE = 256
# Cross-entropy alone underweights the small edges that decide matches between strong bots.
PAYOFF_LOSS_WEIGHT = 1.0
POLICY_SHARPNESS = 12
BIAS_WEIGHT_DECAY = 0.05
MOVE_VECTORS = torch.tensor(np.array([MOVE_PHASORS.real, MOVE_PHASORS.imag]))
PAYOFF_MATRIX = torch.tensor([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]])  # [their move, my move]

Weights = dict[str, torch.Tensor]


def initialise_weights() -> Weights:
    torch.manual_seed(0)
    scales = {"expert_biases": 0.05, "hidden_weights": 0.3, "output_weights": 0.1}
    return {name: scales[name] * torch.randn(shape) for name, shape in gating.WEIGHT_SHAPES.items()}


def load_weights() -> Weights:
    return {name: torch.from_numpy(array) for name, array in gating.load_weights().items()}


def compute_logits(weights: Weights, quantised_inputs: torch.Tensor) -> torch.Tensor:
    """Return the opponent's move logits: a batched `run_forward_pass` and `combine_forecasts`."""
    inputs = quantised_inputs.float() / QUANTISATION_SCALE
    features, x, y = inputs[:, :-2], inputs[:, -2], inputs[:, -1]
    hidden_weights = weights["hidden_weights"].expand(len(inputs), -1, -1)
    output_weights = weights["output_weights"].expand(len(inputs), -1, -1)
    activations = torch.baddbmm(weights["expert_biases"], hidden_weights, features).relu()
    outputs = output_weights.bmm(activations)
    gates, bias_real, bias_imag, attention_logits = outputs.split([TIMESCALE_COUNT, 1, 1, 1], dim=1)
    real = bias_real[:, 0] + (gates * features.narrow(1, gating.THEIR_REAL, TIMESCALE_COUNT)).sum(1)
    imag = bias_imag[:, 0] + (gates * features.narrow(1, gating.THEIR_IMAG, TIMESCALE_COUNT)).sum(1)
    attention = functional.pad(attention_logits[:, 0], (0, 1)).softmax(1)[:, :-1]
    rotated = real * x - imag * y, real * y + imag * x
    return torch.stack([(attention * part).sum(1) for part in rotated], dim=1) @ MOVE_VECTORS


def train_network(
    weights: Weights,
    datasets: Sequence[tuple[Dataset, float]],
    step_count: int,
    learning_rate: float,
) -> None:
    """Update `weights` in place. `datasets` pairs each dataset with its sampling weight."""
    parameter_groups = [
        {
            "params": tensor.requires_grad_(),
            "weight_decay": BIAS_WEIGHT_DECAY if name == "expert_biases" else 0.0,
        }
        for name, tensor in weights.items()
    ]
    optimiser = torch.optim.AdamW(parameter_groups, learning_rate, betas=(0.9, 0.99))
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, learning_rate, step_count, pct_start=0.05
    )
    sampling_weights = np.array([weight for _, weight in datasets])
    rng = np.random.default_rng(step_count)
    payoffs = []
    for _ in range(step_count):
        counts = rng.multinomial(BATCH_SIZE, sampling_weights / sampling_weights.sum())
        samples = [
            (dataset, rng.integers(len(dataset.labels), size=count))
            for (dataset, _), count in zip(datasets, counts, strict=True)
        ]
        inputs = torch.from_numpy(np.concatenate([dataset.inputs[i] for dataset, i in samples]))
        labels = torch.from_numpy(np.concatenate([dataset.labels[i] for dataset, i in samples]))
        logits = compute_logits(weights, inputs)
        policy = (POLICY_SHARPNESS * logits.softmax(1) @ PAYOFF_MATRIX).softmax(1)
        payoff = (policy * PAYOFF_MATRIX[labels]).sum(1).mean()
        optimiser.zero_grad()
        (functional.cross_entropy(logits, labels) - PAYOFF_LOSS_WEIGHT * payoff).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 0.5)
        optimiser.step()
        scheduler.step()
        payoffs.append(payoff.item())
    print("  payoff:", *(f"{chunk.mean():.4f}" for chunk in np.array_split(payoffs, 6)), flush=True)


def save_weights(weights: Weights) -> None:
    arrays = {name: weights[name].detach().numpy() for name in gating.WEIGHT_SHAPES}
    np.savez(gating.WEIGHTS_PATH, **arrays)
