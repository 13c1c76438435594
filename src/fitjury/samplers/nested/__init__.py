"""nestle and dynesty, and the batched proposals that they share."""
