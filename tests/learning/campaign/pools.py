"""A made-up pool whose energies follow two of its features."""

import numpy as np

from sabatier.learning.campaign.pool import FEATURES, Pool, Results


def toy_pool(catalysts=60, species=1, sites=3, model_error=np.nan):
    random = np.random.default_rng(1)
    owners = np.repeat(np.arange(catalysts), species * sites)
    kinds = np.tile(np.repeat(np.arange(species), sites), catalysts)
    hidden = random.normal(size=(catalysts, 3))[owners] + 0.3 * random.normal(size=(len(owners), 3))
    energies = (
        0.5 * hidden[:, 0] + 0.3 * np.sin(hidden[:, 1]) + kinds + 0.04 * random.normal(size=len(owners))
    )
    features = (hidden @ random.normal(size=(3, len(FEATURES)))).astype(np.float32)
    errors = np.full(len(owners), model_error)
    return Pool(
        features, owners, kinds, energies + errors * random.normal(size=len(owners)), errors
    ), energies


def results_of(sites, energies):
    return Results(sites, energies[sites], np.zeros(len(sites), bool))
