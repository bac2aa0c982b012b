"""What cawait costs on real code. Each row is a function from a `Site` to its comparisons."""
