"""What is concluded from fits: summaries, warnings and bands."""
