"""The parts of the model `graph`: its inputs, its network for many rows, and its process for few."""
