"""A study's server on loopback. Each participant moves twice a second against multi5."""

import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from benchmarks.harness import Peers, format_duration, print_result
from rpsarena.system.worker import reserve_open_files

MOVE_COUNT = 30
MOVE_INTERVAL_SECONDS = 0.5


async def simulate_participant(port: int, name: str, barrier: asyncio.Barrier) -> list[float]:
    """Return the seconds for which each move was awaited."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def send_action(**fields: object) -> dict[str, object]:
        body = json.dumps({"participant": name, **fields})
        headers = (
            f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        )
        writer.write(f"POST /action HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
        response_headers = await reader.readuntil(b"\r\n\r\n")
        length = int(response_headers.split(b"content-length: ")[1].split()[0])
        return json.loads(await reader.readexactly(length))

    await send_action(action="start")
    await barrier.wait()
    latencies = []
    start = time.perf_counter() + random.random() * MOVE_INTERVAL_SECONDS
    for number in range(1, MOVE_COUNT + 1):
        await asyncio.sleep(start + number * MOVE_INTERVAL_SECONDS - time.perf_counter())
        sent_time = time.perf_counter()
        view = await send_action(action="move", number=number, move=random.choice("RPS"))
        latencies.append(time.perf_counter() - sent_time)
        assert view["number"] == number + 1
    writer.close()
    return latencies


async def simulate_participants(port: int, participant_count: int) -> np.ndarray:
    barrier = asyncio.Barrier(participant_count)
    games = (simulate_participant(port, f"p{index}", barrier) for index in range(participant_count))
    return np.ravel(await asyncio.gather(*games))


def run_benchmarks(peers: Peers) -> None:
    for participant_count in 200, 2000:
        reserve_open_files(participant_count)
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "study.yaml").write_text(
                "conditions: {a: multi5}\ncomprehension_check: false"
            )
            command = [
                sys.executable,
                "-m",
                "rpsarena",
                "study",
                "study.yaml",
                "--out",
                "out",
                "--port",
                "0",
            ]
            with subprocess.Popen(
                command, cwd=directory, stdout=subprocess.PIPE, text=True
            ) as server:
                try:
                    port = urlsplit(server.stdout.readline().split()[-1]).port
                    latencies = asyncio.run(simulate_participants(port, participant_count))
                finally:
                    server.kill()
        note = f"median {format_duration(np.median(latencies))}"
        print_result(
            f"{participant_count:,} participants, 95th percentile",
            np.percentile(latencies, 95),
            note=note,
        )
