"""Questions about a fit: how good is it, what does it say, what would improve it."""
