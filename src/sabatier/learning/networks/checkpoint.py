"""Keep the place of a long fit, so that it can go on after an interruption to the same result."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

FORMAT = 1
INTERVAL = 20.0  # seconds between saves


class Checkpoint:
    """A file that is damaged, or that another fit left, is ignored: training then starts afresh."""

    def __init__(
        self, path: Path | None, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer], fit: bytes
    ) -> None:
        """`fit` is whatever tells this fit from others, besides the network's first weights."""
        self.path, self.network, self.optimisers = path, network, optimisers
        self.saved_at = time.monotonic()
        digest = hashlib.sha256(bytes([FORMAT]) + fit)
        for tensor in network.state_dict().values() if path else ():
            digest.update(tensor.cpu().numpy().tobytes())
        self.identity = torch.tensor(list(digest.digest()), dtype=torch.uint8)

    def resume(self) -> int:
        """Restore the network and the optimisers, and return the number of epochs that they have done."""
        try:
            tensors = load(self.path.read_bytes()) if self.path else {}
        except (OSError, SafetensorError):
            return 0
        if "identity" not in tensors or not torch.equal(tensors["identity"], self.identity):
            return 0
        self.network.load_state_dict(_under("network.", tensors))
        for number, optimiser in enumerate(self.optimisers):
            state: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, tensor in _under(f"optimiser{number}.", tensors).items():
                weight, name = key.split(".")
                state[int(weight)][name] = tensor
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        return int(tensors["epochs"])

    def keep(self, epochs: int) -> None:
        if self.path is None or time.monotonic() - self.saved_at < INTERVAL:
            return
        tensors = {"identity": self.identity, "epochs": torch.tensor(epochs)}
        tensors |= {f"network.{name}": tensor for name, tensor in self.network.state_dict().items()}
        for number, optimiser in enumerate(self.optimisers):
            for weight, state in optimiser.state_dict()["state"].items():
                tensors |= {f"optimiser{number}.{weight}.{name}": tensor for name, tensor in state.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_name(self.path.name + ".partial")
        partial.write_bytes(
            save({name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()})
        )
        partial.replace(self.path)
        self.saved_at = time.monotonic()

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): t.clone() for name, t in tensors.items() if name.startswith(prefix)}
