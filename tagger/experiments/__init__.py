"""Work that takes several runs: sweeps, comparisons, and the audit of labels."""
