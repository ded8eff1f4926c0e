"""What the network models share. Only they import this package, since it needs PyTorch."""
