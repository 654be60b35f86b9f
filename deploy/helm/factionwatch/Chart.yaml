apiVersion: v2
name: factionwatch
description: Workers and a collector for one factionwatch campaign, on an existing Kafka cluster
version: 0.1.0
appVersion: 0.1.0
