"""Half precision for the dear layers of a network, while it trains."""

import torch
from torch import nn


def mixed_precision(module: nn.Module) -> torch.autocast:
    """Without the processor's instructions for it, half precision is many times slower than single."""
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.autocast("cpu", torch.bfloat16, enabled=module.training and is_native)
