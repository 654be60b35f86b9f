"""Measures the worker, beside other stream processors, on real Kafka."""
