"""Why a model predicts what it does, found by altering its input and asking again.

Δ is always the prediction for the altered input less that for the unaltered one, from the same member
of the ensemble. For an adsorption energy, a positive Δ is weaker binding.
"""
