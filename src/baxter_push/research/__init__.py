"""The paper's experiments, the benchmarks and the driver's measurements."""
