"""The array type that holds one record for each person and round."""

import numpy as np
from numpy.typing import NDArray

RECORD = np.dtype(
    [
        ("player", np.int32),  # an index into RecordReader.players, as is "opponent"
        ("opponent", np.int32),
        ("game", np.int32),  # an index into RecordReader.games
        ("segment", np.int32),  # without a round column, each repeated header starts new games
        ("round", np.int64),  # the line number if there is no round column
        ("line", np.uint32),
        ("side", np.uint8),  # 1 if the person is the row's opponent
        ("moves", np.uint8, 2),  # the person's, then the opponent's
        ("pairing", np.int32),  # with a row for each player, separates the pairs of a round
        ("condition", np.int32),  # an index into RecordReader.conditions
        ("seconds", np.float64),  # the response time, or NaN
        ("is_match", np.bool_),  # whether the row matches `where`
        ("is_test", np.bool_),
        ("is_bot", np.bool_),
    ]
)

type Records = NDArray[np.void]
