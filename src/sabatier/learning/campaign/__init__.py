"""Choose calculations: a quick surrogate of every site, and the chance that each changes the shortlist."""
