"""Whole games in 200 rooms at once, against a server started here on loopback.

Each player thinks for 0 to 0.4 s. A reply is timed from sending a move until both pages have it.
"""

import asyncio
import contextlib
import json
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time

import numpy as np
from size import sized
from websockets.asyncio.client import connect

ROOMS = sized(200, 2)


async def wait_for(socket, kind):
    while (message := json.loads(await socket.recv()))["type"] != kind:
        assert message["type"] != "error", message
        if message["type"] == "beat":
            await socket.send(json.dumps(message))
    return message


@contextlib.asynccontextmanager
async def page(address):
    async with connect(address, proxy=None) as socket:
        await socket.send(json.dumps({"type": "hello", "person": secrets.token_hex(16)}))
        yield socket


async def play(address, seed, everyone):
    rng, replies = random.Random(seed), []
    async with page(address) as a, page(address) as b:
        await a.send(json.dumps({"type": "create"}))
        code = (await wait_for(a, "seated"))["code"]
        await wait_for(a, "state")
        await b.send(json.dumps({"type": "join", "code": code}))
        states = [await wait_for(socket, "state") for socket in (a, b)]
        await everyone.wait()
        for count, line in enumerate(moves := rng.sample(range(40), 40), 1):
            await asyncio.sleep(rng.uniform(0, sized(0.4, 0)))
            start = time.perf_counter()
            await (a, b)[states[0]["toPlay"]].send(json.dumps({"type": "move", "line": line}))
            states = [await wait_for(socket, "state") for socket in (a, b)]
            replies.append(time.perf_counter() - start)
            assert all(state["moves"] == moves[:count] for state in states), "a move was lost"
    return replies


async def main(address):
    everyone = asyncio.Barrier(ROOMS)
    async with asyncio.timeout(300):
        async with page(address) as socket:  # until the server has warmed up
            await socket.send(json.dumps({"type": "solo", "opponent": "expert", "board": "2x2"}))
            await socket.send(json.dumps({"type": "hint"}))
            await wait_for(socket, "hint")
        replies = np.ravel(
            await asyncio.gather(*(play(address, k, everyone) for k in range(ROOMS)))
        )
    median, slow, worst = 1000 * np.percentile(replies, [50, 99, 100])
    print(f"{len(replies):,} moves, none lost. Replies: median {median:.1f} ms,", end=" ")
    print(f"99% within {slow:.1f} ms, slowest {worst:.1f} ms")


if __name__ == "__main__":
    command = [sys.executable, "-u", "-m", "doublecross.cli", "play", "--port=0", "--no-browser"]
    with tempfile.TemporaryDirectory() as folder:
        server = subprocess.Popen([*command, f"--results={folder}/r.json"], stdout=subprocess.PIPE)
        try:
            host = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
            asyncio.run(main(f"ws://{host}/ws"))
        finally:
            server.kill()
