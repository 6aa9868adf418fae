"""What a student could try next, from their own results."""

from rpsarena.classroom.results import Contest
from rpsarena.classroom.students import Student


def list_advice(contest: Contest, student: Student) -> list[str]:
    if not (standing := contest.get_standing(student)):
        return []
    advice = []
    if standing.forfeits:
        advice.append("Fix the fault first: a forfeit loses all the remaining rounds of its match.")
    grade = contest.get_grade(student)
    descriptions = (
        {bot.name: bot.description for bot in contest.rubric.bots} if contest.rubric else {}
    )
    missed_criteria = [
        row for row in (grade.criteria if grade else ()) if row.points < row.max_points
    ]
    for opponent in dict.fromkeys(row.opponent for row in missed_criteria if row.opponent):
        description = f' It is described as "{text}".' if (text := descriptions[opponent]) else ""
        advice.append(f"Predict {opponent}'s next move, and play what beats it.{description}")
    if patterns := contest.patterns.get(standing.bot):
        advice.append(
            f"Make this harder to predict: {patterns[0]}. Playing at random while your bot is "
            "behind limits what an opponent can gain."
        )
    return advice or [
        "Keep several predictors of the opponent's next move, and follow whichever has lately "
        "been right most often."
    ]
