"""Measures the worker beside Kafka Streams, and a replay beside Polars."""
