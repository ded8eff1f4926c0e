"""Time a full occlusion map beside batched masked forward passes: python -m benchmarks.explain [CASE...]

The row is a three-atom hollow of one of our alloys, on the grid of `collect`, or the bundled example.
A map is all orbitals, each shell and each orbital, under a mask of 1 eV in steps of 0.1 eV.
Times are processor time on one thread.
The passes are those of the model itself, but for `dosnet-plain`: a plain transcription with the same weights.
"""

import sys
import time
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

import sabatier
from benchmarks.plain_dosnet import PlainDosnet
from datasets import chunks
from sabatier.collection.site_curves import GRID, ORBITALS, channel_names, site_curves
from sabatier.io.dataset import DosLayout
from sabatier.learning.dos.learner import masked_passes
from sabatier.learning.dos.reading import resampling
from sabatier.learning.examples import Examples
from sabatier.learning.explanations.occlusion import Masks, occlude
from sabatier.learning.explanations.probe import Probe

# Each network's name and preset, and of how many masks the slow way is timed on one.
NETWORKS = {
    "dosnet-plain": ("dosnet", "published", 4),
    "dosnet": ("dosnet", "published", 1),
    "orbital-cnn-published": ("orbital-cnn", "published", 8),
    "orbital-cnn": ("orbital-cnn", None, 1),
}
CASES = (*NETWORKS, "alloy-dos", "alloy-dos-example")


def hollows() -> Examples:
    """Return O and H on each hollow of two alloys. The target is made up from the d-band centre."""
    rows, curves = [], []
    for name, dos in list(chunks.load("alloys").items())[46:48]:
        dos = dos.resample(GRID)
        for atoms in combinations(dos.sites, 3):
            center = dos.band_center(atoms, "d", (-10, 3))
            rows += [(f"{name}{atoms}{kind}", name, kind, -center * (1 + i)) for i, kind in enumerate("HO")]
            curves += [site_curves(dos, atoms, 3, ORBITALS)] * 2
    labels = pd.DataFrame(rows, columns=["id", "group", "adsorbate", "energy"])
    return Examples(labels, dos=np.array(curves), layout=DosLayout(GRID, channel_names(3, ORBITALS)))


def timed(function, spent):
    def wrapped(*arguments):
        start = time.process_time()
        result = function(*arguments)
        spent.append(time.process_time() - start)
        return result

    return wrapped


def plain_map(probe: Probe, starts, stops, spent: list):
    """Give our weights to the plain DOSnet, and time only its passes, not the making of their inputs."""
    learner, state, plain = probe.model.learner, probe.model.states[0], PlainDosnet().eval()
    ours, settings = learner.restored(state), learner.settings
    for mine, theirs in ((ours.site, plain.site), (ours.adsorbate, plain.adsorbate)):
        convolutions = [layer for layer in mine.modules() if isinstance(layer, torch.nn.Conv1d)]
        theirs.convolutions.load_state_dict(torch.nn.ModuleList(convolutions).state_dict())
        theirs.norm.load_state_dict(mine.norm.state_dict())
    plain.head.load_state_dict(ours.head.state_dict())
    moved = resampling(GRID, settings.grid) * (settings.grid < settings.window[1] - 1e-9)

    def scaled(curves, featuriser):
        return (torch.from_numpy(curves @ moved.astype(np.float32)) - featuriser.center) / featuriser.spread

    hidden = (np.arange(len(GRID)) >= starts[:, None, None]) & (np.arange(len(GRID)) < stops[:, None, None])
    found = []
    for part in probe.parts:
        masked = np.where(hidden, 0, probe.curves[part.channels])
        rows = learner.altered_features(probe.example, part.channels, masked)
        site = scaled(rows.table[rows.atoms[:, 0]], ours.site)
        with torch.no_grad():
            found.append(timed(plain, spent)(site, scaled(rows.free[rows.adsorbates, 0], ours.adsorbate)))
    return np.array(found)[:, None] * state["scale"] + state["center"]


def probe_of(name: str) -> Probe:
    if name in NETWORKS:
        # Weights do not change the times, and each member takes as long as the first.
        kind, preset, _ = NETWORKS[name]
        briefly = {"members": 1, "settings": {"epochs": 1}, "workers": 1}
        model = sabatier.train(hollows(), target="energy", model=kind, preset=preset, **briefly)
    else:
        model = sabatier.load_model("alloy-dos")
    examples = model.read("platinum" if name == "alloy-dos-example" else hollows())
    return Probe(model, examples[np.array([examples.row_of("Pt-fcc-O") if name.endswith("example") else 1])])


def compare(name: str) -> dict:
    probe, is_network = probe_of(name), name in NETWORKS
    model, masks, every = probe.model, Masks.along(probe.grid), NETWORKS[name][2] if is_network else 1
    ours, passes, layers = [], [], []
    for _ in range(3):
        found = [response.changes for response in timed(occlude, ours)(probe, masks)]
    if is_network and name != "dosnet-plain":
        # The slow way too is spared from building its network again and again.
        network = model.learner.restored(model.states[0])
        network.forward = timed(network.forward, layers)
        model.learner.restored = lambda state: network
    windows = masks.starts[::every], masks.stops[::every]
    if name == "dosnet-plain":
        slow = plain_map(probe, *windows, passes)
    else:
        one_part = partial(timed(masked_passes, passes), model.learner, model.states, probe.example)
        slow = [one_part(part.channels, *windows) for part in probe.parts]
    expected = np.array(slow)[..., 0] - probe.predictions[:, None]
    scale = len(masks.starts) / len(windows[0])
    return {
        "model": name,
        "members": probe.members,
        "masks": len(masks.starts) * len(probe.parts),
        "map (s)": min(ours),
        "passes (s)": sum(passes) * scale,
        "times faster": sum(passes) * scale / min(ours),
        "than their layers alone": sum(layers) * scale / min(ours) if layers else np.nan,
        "largest Δ": np.abs(expected).max(),
        "largest difference": np.abs(np.array(found)[..., ::every] - expected).max(),
    }


if __name__ == "__main__":
    with threadpool_limits(1):
        table = pd.DataFrame(map(compare, sys.argv[1:] or CASES))
    print(table.to_string(index=False, float_format="{:.3g}".format, na_rep=""))
