"""The rules that turn a row into probabilities, and the forms that they travel in."""
