"""What methods share: their protocol, parameters, graphs, solvers and scores."""
