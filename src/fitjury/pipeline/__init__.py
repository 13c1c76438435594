"""The steps shared by the workflow and `fitjury.fit`."""
