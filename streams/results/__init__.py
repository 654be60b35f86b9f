"""The last stage: gathers the partitions' sums into the summary, series, exports and metrics."""
