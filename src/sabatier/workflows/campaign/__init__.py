"""The parts of `suggest`: its folder, what it takes in, and what it hands out."""
