"""The methods that the default ones are compared with."""
