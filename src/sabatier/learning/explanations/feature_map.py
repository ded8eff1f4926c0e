"""Maps of a model's learned features, beside the d-band centre."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sabatier.learning.dos.channels import parse_channel
from sabatier.learning.dos.moments import band_moments
from sabatier.learning.dos.reading import atom_counts, blocks, densities_of
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.explanations.bonding import pearson
from sabatier.learning.explanations.response import Mask
from sabatier.learning.model import Model

FEWEST_ROWS, MOST_ROWS = 10, 1000
# As in Fung et al., Nat. Commun. 12, 88 (2021), where the rows allow it.
_COMPONENTS, _PERPLEXITY = 100, 50


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """The rows of one adsorbate, as a model sees them.

    Attributes:
        table: `id`, `group`, `explained`, `value`, `band_center`, `pc1`, `pc2`, `tsne1` and `tsne2`.
        is_computed: Whether `value` is the data's own label, and not the prediction.
        band: The band whose centre is given, or None without a DOS.
        site_atoms: How many atoms all of these sites have, if rows with other numbers were left out.
        variance: The share of the features' variance in each of the two components.
    """

    table: pd.DataFrame = field(repr=False)
    is_computed: bool
    band: str | None
    site_atoms: int | None
    variance: tuple[float, float]

    def r2(self, first: str, second: str) -> float:
        """Return R² of a line through two columns."""
        return pearson(self.table[first].to_numpy(float), self.table[second].to_numpy(float)) ** 2


def map_features(model: Model, examples: Examples, row: int, target: int) -> FeatureMap | None:
    """Map the rows that share an adsorbate with `row`, unless they are few or the model has no features."""
    from sklearn.manifold import TSNE  # slow to import

    alike, site_atoms = _alike(examples, row)
    others = np.setdiff1d(np.flatnonzero(alike), [row])
    if len(others) + 1 < FEWEST_ROWS or model.reach is None:
        return None
    rows = np.sort([row, *np.random.default_rng(0).permutation(others)[: MOST_ROWS - 1]])
    shown = examples[rows]
    features = model.features(shown)
    left, sizes, _ = np.linalg.svd(_joined([model.learner.embed(s, features) for s in model.states]), False)
    if not sizes[0] > 0:
        return None
    components = np.pad(left * sizes, ((0, 0), (0, 1)))[:, :_COMPONENTS]
    labels = pd.to_numeric(shown.labels.get(model.targets[target], pd.Series([np.nan])), errors="coerce")
    is_computed = bool(labels.count() >= max(FEWEST_ROWS, len(rows) / 2))
    values = labels.to_numpy(float) if is_computed else model.members_on(features)[..., target].mean(axis=0)
    # A component has no sign of its own.
    components[:, 0] *= -1 if pearson(components[:, 0], values) < 0 else 1
    flat = TSNE(perplexity=min(_PERPLEXITY, (len(rows) - 1) / 3), max_iter=500, random_state=0)
    band, centers = _band_centers(shown)
    table = shown.labels[["id", "group"]].assign(explained=rows == row, value=values, band_center=centers)
    table[["pc1", "pc2", "tsne1", "tsne2"]] = np.hstack([components[:, :2], flat.fit_transform(components)])
    shares = np.append(sizes**2 / (sizes**2).sum(), 0)
    return FeatureMap(table, is_computed, band, site_atoms, (float(shares[0]), float(shares[1])))


def _alike(examples: Examples, row: int) -> tuple[Mask, int | None]:
    """Keep to sites of one size where they are enough, or the first component would only count atoms."""
    alike: Mask = examples.kinds == examples.kinds[row]
    if examples.dos is None or not (has_dos := examples.has_dos)[row]:
        return alike, None
    dos, layout = densities_of(examples)
    counts = np.concatenate([atom_counts(block, layout) for block in blocks(dos)])
    alike &= has_dos
    same = alike & (counts == counts[row])
    return (same, int(counts[row])) if FEWEST_ROWS <= same.sum() < alike.sum() else (alike, None)


def _joined(members: list[Floats | None]) -> Floats:
    """Set the members' features side by side, with equal weight. Each has learned axes of its own."""
    centered = [features - features.mean(axis=0) for features in members if features is not None]
    return np.hstack([features / (features.var(axis=0).sum() ** 0.5 or 1) for features in centered])


def _band_centers(examples: Examples) -> tuple[str | None, Floats]:
    """Return the centre of the d band or, for a DOS without one, of its first curve."""
    if examples.dos is None or not examples.has_dos.all():
        return None, np.full(len(examples), np.nan)
    centers = band_moments(examples).filter(regex="_center$").dropna(axis="columns", how="all")
    names = [str(column).removesuffix("_center") for column in centers]
    band = next((name for name in names if parse_channel(name).orbital == "d"), names[0])
    return band, centers[f"{band}_center"].to_numpy()
