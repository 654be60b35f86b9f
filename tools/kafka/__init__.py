"""Kafka as a person uses it: a local broker, and a producer of events."""
