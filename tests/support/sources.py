"""Local servers for the collectors to read, and a collector run as a user runs it."""

import asyncio
import json
import os
import subprocess
import threading
from contextlib import closing

from aiohttp import web
from kafka import KafkaConsumer, TopicPartition

from factionwatch.models.campaign.file import load_campaign
from factionwatch.tests.support import FACTIONWATCH, eventually


class Server:
    """Runs `handle(request)` on loopback, in a thread, for the length of a `with` block."""

    def __enter__(self):
        self.requests, self.times = [], []
        self._loop = asyncio.new_event_loop()
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._record)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _record(self, request):
        self.times.append(self._loop.time())
        self.requests.append(request)
        return await self.handle(request)

    async def handle(self, request):
        raise NotImplementedError


async def stream(request, pieces):
    """Write the pieces, taking each off the list, as they come. None drops the connection."""
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        if not pieces:
            await asyncio.sleep(0.02)
        elif (piece := pieces.pop(0)) is None:
            await asyncio.sleep(0.1)
            request.transport.abort()
            return response
        else:
            await response.write(piece)


class Collecting:
    def __init__(self, campaign_file, *arguments, broker=None, **environment):
        folder = campaign_file.parent
        self._output, self._log = folder / "out.jsonl", folder / "collect.log"
        destination = ["--broker", broker] if broker else ["--output", self._output]
        command = [FACTIONWATCH, "collect", *arguments, "--campaign", campaign_file, *destination]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--state", folder / "state"], stderr=log, env=os.environ | environment
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def log(self):
        return self._log.read_text()

    def events(self):
        text = self._output.read_text() if self._output.exists() else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def until(self, condition):
        return eventually(condition, 30, self.log)

    def stop_after(self, count):
        """Wait for so many events, end it as a service manager would, and return all."""
        self.until(lambda: len(self.events()) >= count)
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log()
        return self.events()


def topic_records(broker, campaign_file):
    campaign = load_campaign(campaign_file)
    partitions = [TopicPartition(campaign.posts_topic, n) for n in range(campaign.partitions)]
    with closing(KafkaConsumer(bootstrap_servers=broker.address, fetch_max_wait_ms=20)) as consumer:
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        total, records = sum(consumer.end_offsets(partitions).values()), []
        while len(records) < total:
            records += [record for part in consumer.poll(200).values() for record in part]
    return records
