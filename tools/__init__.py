"""What a person runs: the command line, collectors, reports and benchmarks."""
