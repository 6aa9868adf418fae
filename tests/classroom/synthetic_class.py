"""A synthetic class with every type of failure, in each supported download layout."""

import csv
import io
import zipfile
from pathlib import Path

IMPORTS = "import random\nfrom rpsarena import Bot\n"
BOT_TEMPLATES = [
    IMPORTS + "class A(Bot):\n    def move(self, mine, theirs):\n"
    "        return self.rng.choice('RPS' + 'R' * {n})\n",
    "def player(prev_play, seen=[]):\n    seen.append(prev_play)\n"
    "    return seen[-1 - {n} % len(seen)] or 'R'\n",
    "def agent(obs, conf):\n    return obs.step // {n} % 3\n",
    "n = n + 1 if input else 0\noutput = 'RPS'[n * n // {n} % 3]\n",
]
LATE_FAILING_BOT = "def agent(obs, conf):\n    assert obs.step < 7, 'private text'\n    return 1\n"


def create_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


# By student index: the files, and the expected status.
SPECIAL_CASES = {
    0: ({"bot.py": "def agent(obs, conf:\n"}, "failed"),
    1: ({"bot.py": "import nowhere\noutput = 'R'\n"}, "failed"),
    2: ({"essay.pdf": "%PDF"}, "failed"),
    3: ({"bot.py": "def agent(obs, conf):\n    while True: pass\n"}, "failed"),
    4: ({"bot.py": "output = 'lizard'\n"}, "failed"),
    5: ({"bot.zip": "no zip"}, "failed"),
    6: ({"bot.py": ""}, "failed"),
    7: ({}, "missing"),
    8: ({"bot.py": LATE_FAILING_BOT}, "played"),
    9: ({"helper.py": "MOVE = 'P'\n", "bot.py": "import helper\noutput = helper.MOVE\n"}, "played"),
    10: (
        {"helper.py": "MOVE = 'S'\n", "bot.py": "import helper\noutput = helper.MOVE\n"},
        "played",
    ),
    11: (
        {"work.zip": create_zip({"w/bot.py": "output = input or 'P'\n", "__MACOSX/._x": ""})},
        "played",
    ),
    12: ({"bot.py": "def agent(obs, conf):\n    turn = obs.step\n    return turn % 2\n"}, "played"),
    13: (
        {"my.py": "def go(observation,c):\n  'Mine.'\n  t=observation.step # now\n  return t%2"},
        "played",
    ),
}


def generate_name(index):
    """Return a first and a last name that are obviously synthetic."""
    letters = "".join("abcdefghij"[int(digit)] for digit in f"{index:03}")
    return f"Given{letters}", f"Fämily{letters}"


def get_submission(index):
    """Return the files of student `index`, and the expected status."""
    default = {"bot.py": BOT_TEMPLATES[index % 4].format(n=index)}, "played"
    return SPECIAL_CASES.get(index, default)


def write_class(directory, layout, student_count):
    """Write a download and a roster to `directory`, and return their paths."""
    members = {"__MACOSX/._metadata": "", ".DS_Store": ""}
    for index in range(student_count):
        first_name, last_name = generate_name(index)
        files, _ = get_submission(index)
        for upload_index, (name, data) in enumerate(files.items()):
            if layout == "canvas":
                prefix = f"{last_name}{first_name}".lower().replace("ä", "a")
                if index % 5 == 0:
                    prefix += "_LATE"
                if index % 3 == 0 and name == "bot.py":
                    name = "bot-1.py"  # resubmitted
                members[f"{prefix}_{100 + index}_{9000 + upload_index}_{name}"] = data
            elif layout == "moodle":
                suffix = "_" if index % 2 else ""
                prefix = f"{first_name} {last_name}_{9000 + index}"
                members[f"{prefix}_assignsubmission_file{suffix}/{name}"] = data
            else:
                members[f"rps-user{index}/{name}"] = data
                members[f"rps-user{index}/.git/HEAD"] = members[f"rps-user{index}/README.md"] = ""
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "download.zip").write_bytes(create_zip(members))
    with open(directory / "roster.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerows(
            [["Student", "ID", "GitHub", "Section"], ["    Points Possible", "", "", ""]]
        )
        for index in range(student_count):
            name = ", ".join(reversed(generate_name(index)))
            writer.writerow([name, 100 + index, f"user{index}", "A"])
    return directory / "download.zip", directory / "roster.csv"
