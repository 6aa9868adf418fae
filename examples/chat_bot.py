"""A bot that asks a language model for each move, through an OpenAI-compatible chat endpoint.

chat_bot.yaml is its definition, and docs/sandbox.md shows how to run it.
"""

import json
import os
import re
import urllib.request

from rpsarena import Bot

SYSTEM_PROMPT = (
    "You are playing many rounds of rock-paper-scissors against one opponent. "
    "Find patterns in its moves and beat it. Reply with one word: rock, paper or scissors."
)
HISTORY_ROUNDS = 30
REQUEST_TIMEOUT_SECONDS = 60


class ChatBot(Bot):
    def __init__(self, model: str) -> None:
        self.model = model

    def move(self, mine: str, theirs: str) -> str:
        reply = self.request_completion(
            f"Round {len(mine) + 1} of {self.rounds}. The latest moves, oldest first:\n"
            f"You: {' '.join(mine[-HISTORY_ROUNDS:])}\n"
            f"Opponent: {' '.join(theirs[-HISTORY_ROUNDS:])}"
        )
        print(reply)  # `match --trace` records it
        moves: list[str] = re.findall(r"\b(?:rock|paper|scissors)\b", reply.lower())
        if not moves:
            raise ValueError(f"the model's reply names no move: {reply!r}")
        return moves[-1]  # a model that reasons aloud ends with its choice

    def request_completion(self, prompt: str) -> str:
        messages = [
            {"role": "system", "content": SYSTEM_PROMPT},
            {"role": "user", "content": prompt},
        ]
        request = urllib.request.Request(
            f"{os.environ['OPENAI_BASE_URL'].rstrip('/')}/chat/completions",
            data=json.dumps({"model": self.model, "messages": messages}).encode(),
            headers={
                "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}",
                "Content-Type": "application/json",
            },
        )
        with urllib.request.urlopen(request, timeout=REQUEST_TIMEOUT_SECONDS) as response:
            return json.load(response)["choices"][0]["message"]["content"] or ""
