"""The messages that workers send each other on the reports topic."""

from ..results.heartbeat import Heartbeat
from ..state.aggregates import Aggregates, AggregatesRequest
from ..training.sampling import SampleRequest

Message = Heartbeat | AggregatesRequest | Aggregates | SampleRequest
