"""The methods that need no training, one module each."""
