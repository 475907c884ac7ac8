"""What is asked about: boards, graphs, their symmetries, the problem to solve, and the features of tours."""
