"""A submission may not use a built-in bot."""

import json
import sys

from helpers import write_file

import rpsarena

MOVE = "def move(mine, theirs):\n    return 'R'\n"
DYNAMIC_IMPORT = "__import__('rpsarena.strat' + 'egies.tweak')"
REJECTED_FILES = {
    "direct/bot.py": f"from rpsarena import create_bot as f\nf('rock')\n{MOVE}",
    "unreached/bot.py": f"import rpsarena\ndef unused(): rpsarena.create_bot('rock')\n{MOVE}",
    "internal/bot.py": f"from rpsarena.strategies import tweak\n{MOVE}",
    "helper/bot.py": f"import wrapper\n{MOVE}",
    "helper/wrapper.py": "import rpsarena as arena\nbot = arena.create_bot('rock')\n",
    "definition/bot.yaml": "strategy: westley\n",
    "computed/bot.py": f"import rpsarena\ngetattr(rpsarena, 'create' + '_bot')('rock')\n{MOVE}",
    "library/bot.py": f"import rpsarena\nrpsarena.play_match('rock', 'tweak')\n{MOVE}",
    "caught/bot.py": f"""
        def move(mine, theirs):
            try:
                len(mine) == 5 and {DYNAMIC_IMPORT}
            finally:
                return "R"
        """,
    "command/bot.yaml": f"command: {json.dumps([sys.executable, 'program.py'])}\n",
    "command/program.py": "import rpsarena\nif __name__ == '__main__': rpsarena.create_bot('rock')",
}
ACCEPTED_FILES = {
    "homonym/bot.py": f"from rpsarena import Bot\ndef create_bot(): pass\ncreate_bot()\n{MOVE}",
    "sparring/bot.py": f"from rpsarena import create_bot, play_match\n{MOVE}"
    "if __name__ == '__main__':\n    create_bot('tweak'), play_match('bot.py', 'tweak')\n",
}


def test_each_use_of_a_builtin_bot_fails_with_its_reason_and_other_submissions_play():
    for name, source in (REJECTED_FILES | ACCEPTED_FILES).items():
        write_file(f"class/{name}", source)
    house_source = "import rpsarena\ndef move(a, b): return rpsarena.create_bot('rock').move(a, b)"
    house_bot = write_file("house.py", house_source)
    result = rpsarena.contest("class", with_bots=[house_bot], rounds=10, matches=1, workers=1)
    reasons = {row["name"]: row["reason"] for row in result.entrants if row["status"] == "failed"}
    assert reasons.keys() == {name.partition("/")[0] for name in REJECTED_FILES}
    assert not {name: reason for name, reason in reasons.items() if "built-in bot" not in reason}
    assert reasons["helper"].startswith("wrapper.py, line 2: ")
    assert not result.results.faults
