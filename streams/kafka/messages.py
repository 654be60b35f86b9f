"""The messages that workers send each other on the reports topic."""

from msgspec import Struct

from ..results.heartbeat import Heartbeat
from ..state.aggregates import Aggregates, AggregatesRequest
from ..training.sampling import SampleRequest


class Receipt(Struct, tag=True):
    """Tells `forget` how many posts each closing of an account erased. It names no account."""

    closes: list[tuple[int, int, int]]  # Partition and offset in the posts topic, and the count.


Message = Heartbeat | AggregatesRequest | Aggregates | SampleRequest | Receipt
