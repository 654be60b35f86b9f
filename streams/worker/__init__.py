"""The worker: Faust agents that drive the stages over Kafka."""
