"""Write, launch and resume calculations. One module a code, joined in `execution`."""
