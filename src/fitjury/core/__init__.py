"""The two types that carry everything: `Problem` and `Fit`."""
