"""A local server that speaks both versions of Bluesky's Jetstream protocol."""

import asyncio
import time

from aiohttp import web

from support.records import as_v2
from support.sources import Server

V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
START = time.time() - 40 * 3600


class Jetstream(Server):
    """Frames are ten seconds apart, and a frame's sequence number is its place in the list."""

    def __init__(self, *frames):
        self.frames = []
        self.floor = 0  # Earlier frames have aged out.
        self.refusals = []
        self.hang_up_at = None
        self.add(*frames)

    def add(self, *frames, pause=10):
        for frame in frames:
            last = self.frames[-1]["time_us"] if self.frames else round(START) * 10**6
            self.frames.append(frame | {"time_us": last + pause * 10**6})

    def cursors(self):
        return [request.query.get("cursor") for request in self.requests]

    async def handle(self, request):
        v2, cursor = request.path == V2, int(request.query.get("cursor", 0))
        if self.refusals:
            return self.refusals.pop(0)
        if v2 and "wantedCollections" in request.query:
            return web.json_response({"error": "InvalidRequest"}, status=400)
        by_time = not v2 or cursor >= 1e15
        seq = sum(frame["time_us"] < cursor for frame in self.frames) if by_time else cursor
        if v2 and not by_time and seq < self.floor:
            return web.json_response({"error": "CursorTooOld"}, status=400)
        socket = web.WebSocketResponse(protocols=["xrpc.v1.json"])
        await socket.prepare(request)
        if v2 and seq < self.floor:
            await socket.send_json({"$type": "message", "payload": {"name": "OutdatedCursor"}})
        wanted = request.query.getall("collections" if v2 else "wantedCollections")
        kinds = request.query.getall("kinds", ["commit", "account", *["sync"] * v2])
        seq = max(seq, self.floor)
        while seq != self.hang_up_at:
            if seq == len(self.frames):
                await asyncio.sleep(0.02)
                continue
            frame = self.frames[seq]
            asked = frame["kind"] in kinds
            if asked and ("commit" not in frame or frame["commit"]["collection"] in wanted):
                await socket.send_json(as_v2(frame, seq) if v2 else frame)
            seq += 1
        self.hang_up_at = None
        await socket.send_str("half a fra")
        await socket.send_json({"$type": "error", "error": "ConsumerTooSlow"})
        await socket.close()
        return socket
