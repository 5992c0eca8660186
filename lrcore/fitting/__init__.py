"""Table, encoder, penalty and solver come together into a Fit."""
