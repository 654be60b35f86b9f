"""What a post means: campaigns, text, classifiers and shares. No Kafka, Faust or sockets."""
