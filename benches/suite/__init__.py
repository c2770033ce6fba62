"""Benchmarks of kankei beside its peers; see docs/performance.md."""
