"""Other libraries' fitted models, converted to a `Tree`."""
