"""Remake the shipped model `alloys` from ../shared/data/structures/mamun-bimetallic.

python -m benchmarks.train_alloys OUT [GROUPS.txt]

GROUPS.txt names surfaces to leave out, one a line, for a model to be tested on them.
"""

import sys
from pathlib import Path

import numpy as np

import sabatier
from benchmarks.accuracy import DATA
from sabatier.learning.reading import read_examples

DESCRIPTION = """\
Adsorption energies at 1/4 monolayer on the close-packed surfaces of 37 metals and their A3B and AB alloys,
from unrelaxed geometry such as `sabatier build alloy` writes. It reads neither bond lengths nor the
adsorbate's height, so it does not respond to strain. It has seen only sites that survived relaxation, and
no steps, other facets or solvent.

H, C, N, O and S are known on alloys of all 37 metals, but OH on those of only 13, and CH, CH2, CH3, NH and SH
on those of 16. On other alloys these six are inferred from the pure metals and the other adsorbates.

Data: O. Mamun, K. T. Winther, J. R. Boes and T. Bligaard, Sci. Data 6, 76 (2019),
doi:10.1038/s41597-019-0080-z, archived at doi:10.24435/materialscloud:2019.0015, whose licence is reported
as CC BY 4.0. The energies are as tabulated by V. Fung, G. Hu, P. Ganesh and B. G. Sumpter, Nat. Commun. 12,
88 (2021). The structures were rebuilt as ideal slabs, and 297 rows with a doubtful site were left out."""


def main(out: str, left_out: str | None = None, **options) -> None:
    examples = read_examples(DATA / "structures" / "mamun-bimetallic", "energy_ads")
    if left_out:
        examples = examples[
            np.flatnonzero(~examples.labels["group"].isin(Path(left_out).read_text().split()))
        ]
    model = sabatier.train(
        examples,
        model="graph",
        # The data have DFT lattice constants, which a screen has not.
        settings={"lattice": False} | options.pop("settings", {}),
        reference="electronic CH4 H2O H2S N2 H2",
        method={"code": "espresso", "functional": "BEEF-vdW", "solvent": "none"},
        relaxed=False,
        **options,
    )
    model.halved().described(DESCRIPTION).save(out)
    print(model)


if __name__ == "__main__":
    main(*sys.argv[1:])
