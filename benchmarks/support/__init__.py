"""What the benchmarks share: tables, isolated measurements and a terminal to drive."""
