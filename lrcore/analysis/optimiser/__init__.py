"""How the solvers get to the optimum: the loss surface, a replay, one step, and a race."""
