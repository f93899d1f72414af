"""NumPy's and xarray's protocols, safetensors files, and PyTorch's autograd."""
