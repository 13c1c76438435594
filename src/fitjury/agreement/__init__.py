"""Whether fits describe the same posterior."""
