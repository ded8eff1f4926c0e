"""What the models that read a density of states share. Nothing here needs PyTorch."""
