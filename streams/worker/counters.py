"""The Prometheus counters of one worker's own work. Sum them over the workers."""

from prometheus_client import CollectorRegistry, Counter


class Counters:
    """Counts what this worker has done since it started, for Prometheus."""

    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str) -> Counter:
            return Counter(name, meaning, namespace="factionwatch", registry=registry)

        self.records = counter("records_read", "Records read from the posts topic.")
        self.events = counter("events_processed", "Posts, deletes and closes merged by agents.")
        self.dead_letters = counter("dead_letters", "Broken records set aside.")
        self.send_failures = counter("send_failures", "Writes to Kafka that had to be tried again.")
        self.trainings = counter("trainings", "Retraining cycles finished.")
        self.training_failures = counter("training_failures", "Retraining cycles that failed.")
        self.training_time = counter("training_seconds", "Time from sampling to a published model.")
        self.training_cpu = counter("training_cpu_seconds", "CPU time of the trainer's process.")
