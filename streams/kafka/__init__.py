"""The connection to Kafka, a campaign's topics, and the messages on them."""
