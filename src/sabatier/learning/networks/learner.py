"""A learner that is a PyTorch network. A model gives the layers and the batches, and inherits the rest."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from sabatier.learning.examples import Floats, Rows, points_of
from sabatier.learning.learner import F, Fitting, Learner, State
from sabatier.learning.networks.training import Training, train

T = TypeVar("T", bound=Training)
WEIGHTS = "network."


class Network(nn.Module):
    """`embed` turns a batch into [point, dimension], and `head` turns that into standardised targets."""

    head: nn.Module

    def embed(self, *batch: Any) -> Tensor:
        raise NotImplementedError

    def forward(self, *batch: Any) -> Tensor:
        predicted: Tensor = self.head(self.embed(*batch))
        return predicted


class NetworkLearner(Learner[T, F]):
    can_fine_tune = True
    rows_at_once: ClassVar[int] = 1024  # when predicting, which bounds the memory

    @abstractmethod
    def network(self, targets: int) -> Network:
        """Return the layers, whose shapes follow from the settings alone."""

    @abstractmethod
    def batch(self, features: F, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        """Return the network's arguments for some rows. `random` is given in training, to augment them."""

    def prepare(self, network: Network, features: F) -> None:
        """Set a new network's buffers, such as the scale of its inputs, from the training rows."""

    def prepare_outputs(self, network: Network, features: F, standard: Floats, scales: State) -> None:
        """Set the buffers that follow from the labels: `standard`, after the `center` and `scale` given."""

    def blocks(self, features: F) -> Sequence[Rows]:
        """Split the rows, in order, into batches to predict."""
        return np.array_split(np.arange(len(features)), -(-len(features) // self.rows_at_once))

    def fit(self, features: F, fitting: Fitting) -> State:
        center, scale = self._scales(features, fitting)
        standard = ((fitting.values - center) / scale).astype(np.float32)
        with reproducible(fitting.seed) as device:
            if fitting.start is None:
                network = self.network(fitting.values.shape[1])
                self.prepare(network, features)
                scales = {"center": center, "scale": scale}
                self.prepare_outputs(network, features, standard.astype(float), scales)
            else:
                network = self.restored(fitting.start)
            is_plain = (fitting.point_counts == 1).all()

            def examples(rows: Rows, random: np.random.Generator | None) -> tuple[list[Tensor], Tensor]:
                wanted = torch.from_numpy(
                    standard[rows if is_plain else points_of(rows, fitting.point_counts)]
                )
                return [part.to(device) for part in self.batch(features, rows, random)], wanted.to(device)

            train(network.to(device), examples, self.settings, fitting)
        weights = {WEIGHTS + name: value.cpu().numpy() for name, value in network.state_dict().items()}
        return {"center": center, "scale": scale, **weights}

    def predict(self, state: State, features: F) -> Floats:
        return np.asarray(self._outputs(state, features, "forward") * state["scale"] + state["center"])

    def embed(self, state: State, features: F) -> Floats:
        return self._outputs(state, features, "embed")

    def network_for(self, state: State) -> Network:
        """Return the layers that a state's weights fit."""
        return self.network(len(state["center"]))

    def restored(self, state: State) -> Network:
        network = self.network_for(state)
        weights = {name.removeprefix(WEIGHTS): a for name, a in state.items() if name.startswith(WEIGHTS)}
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network.eval()

    def _scales(self, features: F, fitting: Fitting) -> tuple[Floats, Floats]:
        if fitting.start is None:
            spread = np.nanstd(fitting.values, axis=0)
            return np.nanmean(fitting.values, axis=0), np.where(spread > 0, spread, 1.0)
        # Another functional or reference mostly shifts the energies. The weights need not learn that.
        errors = fitting.values - NetworkLearner.predict(self, fitting.start, features)
        return fitting.start["center"] + np.nanmedian(errors, axis=0), fitting.start["scale"]

    def _outputs(self, state: State, features: F, method: str) -> Floats:
        with reproducible(0) as device, torch.no_grad():
            compute = getattr(self.restored(state).to(device), method)
            parts = [
                compute(*(part.to(device) for part in self.batch(features, rows, None))).cpu()
                for rows in self.blocks(features)
            ]
        return torch.cat(parts).double().numpy()


@contextmanager
def reproducible(seed: int) -> Iterator[torch.device]:
    """Yield the device, with one thread and our own random numbers. The caller's are put back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield torch.device("cuda" if torch.cuda.is_available() else "cpu")
    finally:
        torch.set_num_threads(threads)
