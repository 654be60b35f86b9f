"""The retraining stage: draws a sample of accounts, and makes a model version from it."""
