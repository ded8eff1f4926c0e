"""The parts of the model `dopant-kernel`: the places around a site, and the process over their elements."""
