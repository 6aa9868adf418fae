"""A study's server in a process of its own, on loopback."""

import json
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from helpers import CLI_COMMAND, read_csv_rows, write_file

PLAIN_CONFIG = "conditions: {short: multi5, long: multi10}\ncomprehension_check: false\n"


class Server:
    def __init__(self, config):
        write_file("study.yaml", config)
        self.port = 0
        self.start()

    def start(self):
        command = [*CLI_COMMAND, "study", "study.yaml", "--out", "study", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        self.url = self.process.stdout.readline().split()[-1].partition("?")[0]
        self.monitor_url = self.process.stdout.readline().split()[-1]
        self.port = int(self.url.rstrip("/").rpartition(":")[2])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def send_action(self, participant, action, **fields):
        """Return the view, with the HTTP status."""
        body = json.dumps({"participant": participant, "action": action, **fields}).encode()
        status, content = send_request(f"{self.url}action", body, "application/json")
        return {"status": status, **(json.loads(content) if content.startswith("{") else {})}

    def play_game(self, participant, moves):
        view = self.send_action(participant, "start")
        for number, move in enumerate(moves, 1):
            view = self.send_action(participant, "move", number=number, move=move)
        return view


def send_request(url, body=None, content_type="application/x-www-form-urlencoded"):
    request = urllib.request.Request(url, body, {"Content-Type": content_type})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(request, timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


def read_games():
    """Return the rows of each game, by participant."""
    games = map(read_csv_rows, Path("study").glob("game-*.csv"))
    return {rows[0]["player"]: rows for rows in games}
