"""Contact problems with closed-form answers: `python -m benchmarks.contact`."""
