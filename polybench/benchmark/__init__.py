"""Times the kernels under aclang and its peers. scripts/benchmark runs it."""
