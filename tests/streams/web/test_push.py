import asyncio
import gzip
import json
import time
from collections import Counter

import aiohttp
import pytest
from aiohttp import web

from factionwatch.streams.web import push
from support.dashboard import made_up_series


def with_pages(server, count, scenario):
    async def run():
        async with asyncio.timeout(30), aiohttp.ClientSession() as session:
            address = f"{server.url}/api/stream"
            pages = await asyncio.gather(*(session.ws_connect(address) for _ in range(count)))
            return await scenario(*pages)

    return asyncio.run(run())


async def next_series(page):
    async for frame in page:
        if frame.type is aiohttp.WSMsgType.BINARY:
            return json.loads(gzip.decompress(frame.data))
    raise AssertionError("the stream ended")


def test_the_series_is_sent_at_first_and_then_only_when_it_changes(server, monitor):
    async def scenario(page):
        assert (await page.receive_json())["campaign"] == "Trees"
        assert len((await next_series(page))["points"]) == 72
        for _ in range(5):
            assert (await page.receive()).type is aiohttp.WSMsgType.TEXT
        monitor.trend = made_up_series({"Oak": 0.5, "Elm": 0.5}, hours=3)
        assert len((await next_series(page))["points"]) == 3

    with_pages(server, 1, scenario)


def test_fifty_pages_share_one_summary_and_none_is_made_for_nobody(server, monitor, monkeypatch):
    monkeypatch.setattr(push, "SUMMARY_SECONDS", 60)
    assert not monitor.calls

    async def scenario(*pages):
        return [len((await next_series(page))["points"]) for page in pages]

    assert with_pages(server, 50, scenario) == [72] * 50
    assert monitor.calls == {"summary": 1, "series": 1}


def test_the_work_stops_when_the_last_page_leaves(server, monitor):
    with_pages(server, 2, lambda first, second: next_series(second))
    for _ in range(50):
        before = monitor.calls["summary"]
        time.sleep(4 * push.SUMMARY_SECONDS)
        if monitor.calls["summary"] == before:
            return
    pytest.fail("summaries are still being made")


def test_a_recovering_worker_sends_null_and_then_its_figures(server, monitor):
    monitor.ready = False

    async def scenario(page):
        assert await page.receive_json() is None
        monitor.ready = True
        assert await next_series(page)

    with_pages(server, 1, scenario)


def test_the_stream_outlives_a_failed_summary(server, monitor, caplog):
    summary, failures = monitor.summary, [ValueError("made up")]

    def fail_once():
        if failures:
            raise failures.pop()
        return summary()

    monitor.summary = fail_once
    assert with_pages(server, 1, next_series)
    assert "made up" in caplog.text


def test_stopping_the_server_closes_open_pages(server):
    async def scenario(page):
        stopping = asyncio.create_task(asyncio.to_thread(server.stop))
        async for _ in page:
            pass
        await stopping
        return page.close_code

    assert with_pages(server, 1, scenario) == aiohttp.WSCloseCode.GOING_AWAY


def test_a_page_that_stops_reading_holds_up_nothing(server, monitor, monkeypatch):
    monitor.figures.notes = ["x" * 3_000_000]  # Soon more than the sockets' buffers hold.
    sent, send_frame = Counter(), web.WebSocketResponse.send_frame

    async def counting(page, *arguments):
        sent[id(page)] += 1
        await send_frame(page, *arguments)

    monkeypatch.setattr(web.WebSocketResponse, "send_frame", counting)

    async def scenario(stalled, reading):
        while len(sent) < 2 or max(sent.values()) < min(sent.values()) + 5:
            await reading.receive()
        await asyncio.to_thread(server.stop)
        return max(sent.values()) - min(sent.values())

    assert with_pages(server, 2, scenario) >= 5
