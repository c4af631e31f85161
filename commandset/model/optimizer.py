"""The Muon optimizer (Jordan et al., 2024), which trains a small model on fewer tokens than AdamW needs."""

from collections import defaultdict
from typing import Any

import torch

_MOMENTUM = 0.9
_NEWTON_SCHULZ_COEFFICIENTS = 3.4445, -4.7750, 2.0315


def _compute_orthogonal_updates(updates: torch.Tensor) -> torch.Tensor:
    """Move the singular values of each wide matrix in `updates` close to 1, by Newton-Schulz iteration."""
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    x = updates / updates.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class MuonOptimizer(torch.optim.AdamW):
    """Applies Muon to the first parameter group and AdamW to the others, because `Trainer` takes one optimizer.

    Matrices of equal shape are updated as a batch, whereas `torch.optim.Muon` updates them one at a time.
    """

    def __init__(self, param_groups: list[dict[str, Any]], lr: float, dtype: torch.dtype) -> None:
        super().__init__(param_groups, lr, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        pairs_by_shape = defaultdict(list)
        for matrix in group["params"]:
            state = self.state[matrix]
            if not state:
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
            update = matrix.grad.lerp(state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            matrix.grad = None  # AdamW skips parameters without a gradient.
            wide_pair = (matrix.T, update.T) if matrix.shape[0] > matrix.shape[1] else (matrix, update)
            pairs_by_shape[wide_pair[0].shape].append(wide_pair)
        for (_, width), pairs in pairs_by_shape.items():
            updates = _compute_orthogonal_updates(torch.stack([update for _, update in pairs]).to(self.dtype))
            for (matrix, _), update in zip(pairs, updates, strict=True):
                # Match the magnitude of an AdamW update, so that both can share one learning rate.
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).add_(update, alpha=-0.2 * width**0.5 * group["lr"])
        return super().step(closure)
