"""Results as a notebook shows them: a few lines, the first rows of their tables, and figures."""
