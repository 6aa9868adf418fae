"""Constants that the CLI and the library share. No imports, so that --help stays fast."""

DEFAULT_OPPONENT = "multi5"
DEFAULT_ROUNDS = 300
WIN_POINTS = 2
CLOCK_SECONDS = 40
WARNING_SECONDS = 20

# Each column role in a file of games, and the flag that selects its column.
COLUMN_FLAGS = {
    "player": "--player-column",
    "round": "--round-column",
    "move": "--move-column",
    "opponent_move": "--opponent-column",
    "game": "--game-column",
}
# The roles that describe a round without identifying it. Only `people` reads them.
ANNOTATION_FLAGS = {"condition": "--condition-column", "response_time": "--response-time-column"}
