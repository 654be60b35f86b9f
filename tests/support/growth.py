"""Tells linear work from quadratic, in CPU time, so that a busy machine does not matter."""

import time


def growth(work, make_input, size):
    """How many times dearer each unit is at ten times the size: 1 if linear, 10 if quadratic."""

    def seconds(size):
        given, costs = make_input(size), []
        for _ in range(3):
            started = time.thread_time()
            work(given)
            costs.append(time.thread_time() - started)
        return min(costs)

    return seconds(10 * size) / seconds(size) / 10
