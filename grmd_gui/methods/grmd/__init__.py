"""GRMD (Wang, Ji, Kong and Zhang, 2020) and its solvers."""
