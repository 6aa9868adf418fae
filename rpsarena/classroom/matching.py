"""Assigns each submission to roster rows: applies the overrides, and detects conflicts."""

from collections import defaultdict

from rpsarena.classroom.names import is_compatible_name
from rpsarena.classroom.roster import RosterRow
from rpsarena.classroom.roster_matcher import (
    OVERRIDE_ADVICE,
    RosterMatch,
    RosterMatcher,
    has_user_id,
)
from rpsarena.classroom.submissions.download import Submission
from rpsarena.classroom.submissions.layouts import LAYOUTS
from rpsarena.core.errors import InputError, format_list, normalize_name, suggest_correction


def match_submissions(submissions: list[Submission], rows: list[RosterRow]) -> list[RosterMatch]:
    """Return a match for each submission. No row is in two matches that have no error."""
    overrides = _find_overrides(submissions, rows)
    _reject_anonymous_download(submissions, overrides)
    overridden_rows = set[int]().union(*overrides.values())
    default_matcher = RosterMatcher(submissions, rows, set())
    matcher = RosterMatcher(submissions, rows, overridden_rows)
    matches = []
    for submission in submissions:
        default_match = default_matcher.match_submission(submission)
        uploaders = set() if default_match.error else default_match.row_indices
        if owners := overrides.get(submission.key):
            team = submission.name if len(owners) > 1 else ""
            is_reassigned = bool(uploaders) and uploaders.isdisjoint(owners)
            matches.append(RosterMatch(owners, team, is_reassigned=is_reassigned))
        elif uploaders and uploaders <= overridden_rows:
            error = (
                f"'{submission.upload_names[0]}' is from {rows[min(uploaders)].name}, whose "
                "column 'submission' names another"
            )
            matches.append(RosterMatch(set(), error=error))
        else:
            matches.append(matcher.match_submission(submission))
    submissions_by_row = defaultdict[int, set[int]](set)
    for index, match in enumerate(matches):
        if not match.error:
            for row_index in match.row_indices:
                submissions_by_row[row_index].add(index)
    results = []
    for match in matches:
        overlaps = sorted({index for row in match.row_indices for index in submissions_by_row[row]})
        # A tutorial group is not a team, so it does not block a member's own submission.
        conflicts = [index for index in overlaps if match.team or not matches[index].team]
        if len(conflicts) > 1 and not match.error:
            names = format_list([f"'{submissions[index].upload_names[0]}'" for index in conflicts])
            error = f"{names} match one row of the roster; {OVERRIDE_ADVICE}"
            match = RosterMatch(match.row_indices, error=error)
        results.append(match)
    return results


def has_unlisted_teams(
    submissions: list[Submission], matches: list[RosterMatch], rows: list[RosterRow]
) -> bool:
    """Return whether most submissions have an owner's id under another name, as Canvas teams do."""
    if any(row.groups for row in rows):
        return False
    team_count = sum(
        has_user_id(submission, row)
        and row.has_name
        and not is_compatible_name(submission.owner_name, row.name)
        for submission, match in zip(submissions, matches, strict=True)
        for row in (rows[index] for index in match.row_indices)
    )
    return 2 * team_count > len(submissions)


def _reject_anonymous_download(
    submissions: list[Submission], overrides: dict[str, set[int]]
) -> None:
    """Without this, each student would be graded as missing."""
    layouts = {item.layout for item in submissions if item.layout and item.key not in overrides}
    if layouts == {LAYOUTS["canvas_anonymous"]}:
        raise InputError(
            "the download is anonymous: its file names have no name or id that the roster can "
            "match. Omit --roster to grade by anonymous id, or download it with students' names."
        )


def _find_overrides(submissions: list[Submission], rows: list[RosterRow]) -> dict[str, set[int]]:
    """Return, by submission key, the rows whose column `submission` names one of its uploads."""
    keys = {
        name.casefold(): submission.key
        for submission in submissions
        for name in submission.upload_names
    }
    overrides = defaultdict[str, set[int]](set)
    for index, row in enumerate(rows):
        if cell := row.get_cell("submission"):
            name = normalize_name(cell.rstrip("/\\")).casefold()
            if name not in keys:
                raise InputError(
                    f"the roster gives {row.name} the submission '{cell}', which is not at the top "
                    f"of the download.{suggest_correction(name, keys)}"
                )
            overrides[keys[name]].add(index)
    return overrides
