"""Approach images: the site's DOS with the adsorbate far above it, which `orbital-cnn` trains on too.

They become further channels of the row whose energy they share, so no split can part them from it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sabatier.collection.site_curves import channel_names, shared_orbitals, site_curves
from sabatier.compute.jobs import read_jobs
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.core.source import Source
from sabatier.electronic import Dos
from sabatier.io.dataset import LABELS
from sabatier.io.dos import read_dos
from sabatier.io.labels import read_labels
from sabatier.learning.dos.channels import curves_of, parse_channel
from sabatier.learning.dos.reading import densities_of
from sabatier.learning.dos.site import dos_folder
from sabatier.learning.examples import Examples

MOST_IMAGES = 99  # of one row


def with_images(examples: Examples, images: Mapping[str, Sequence[Dos]]) -> Examples:
    """Add the images of some rows, by their ids. Each `Dos` holds just the atoms of the site."""
    dos, layout = densities_of(examples)
    channels = [parse_channel(name) for name in layout.channels]
    if any(channel.atom is None or channel.is_image for channel in channels):
        raise InputError(f"{examples.source} cannot take images. Give a data set as `collect` writes it.")
    count = max(map(len, images.values()), default=0)
    if not 0 < count <= MOST_IMAGES:
        raise InputError(f"{examples.source}: a row has at most {count} images. Give 1 to {MOST_IMAGES}.")
    every = [image for own in images.values() for image in own]
    atoms = max(len(image.sites) for image in every)
    orbitals = shared_orbitals([list(curves_of(layout.channels)), *(image.orbitals for image in every)])
    names = channel_names(atoms, orbitals)
    added = np.zeros((len(dos), count, len(names), len(layout.energy)), dtype=np.float32)
    for name, own in images.items():
        curves = [site_curves(image.resample(layout.energy), image.sites, atoms, orbitals) for image in own]
        added[examples.row_of(name), : len(own)] = np.reshape(curves, (len(own), *added.shape[2:]))
    added[~examples.has_dos] = np.nan
    named = tuple(f"image{number}_{name}" for number in range(1, count + 1) for name in names)
    return replace(
        examples,
        dos=np.concatenate([dos, added.reshape(len(dos), len(named), -1)], axis=1),
        layout=replace(layout, channels=layout.channels + named),
    )


def approach_images(examples: Examples, built: StrPath) -> dict[str, list[Dos]]:
    """Read the images that `build --approach` made and `run` computed, for each row that they lead to.

    That is a row of the same catalyst and adsorbate, which stayed at the same site.
    """
    labels = read_labels(Source.read(Path(built, LABELS))).set_index("id")
    found = defaultdict(list)
    for job in read_jobs(Path(built), ["dos"], ()):
        if job.role == "approach" and (folder := dos_folder(job.folder)) != job.folder:
            row = labels.loc[job.id]
            atoms = [int(atom) for atom in str(row["site_atoms"]).split()]
            found[job.folder.parent.name, str(row["adsorbate"]).removeprefix("*"), row["site"]].append(
                (folder, atoms)
            )
    rows = examples.labels.reindex(columns=["id", "group", "adsorbate", "site"]).itertuples(index=False)
    images = {
        name: [read_dos(*run) for run in found[tuple(key)]] for name, *key in rows if tuple(key) in found
    }
    if not images:
        raise InputError(
            f"{built} holds no computed approach image for a row of {examples.source}. "
            "Build with --approach, and run the stage dos."
        )
    return images
