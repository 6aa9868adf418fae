"""Remove everything from a stored run that identifies a bot's author."""

from dataclasses import replace

from rpsarena.storage.stored_run import StoredRun


def anonymize_run(run: StoredRun) -> StoredRun:
    """Use the students' aliases, number the other bots by rank, and drop paths and errors."""
    names = dict.fromkeys([*(row.bot for row in run.standings), *run.cross_table.names])
    aliases = {name: f"Bot {number}" for number, name in enumerate(names, 1)}
    if run.metadata["command"] == "contest":
        student_bots = set(run.metadata["config"]["bots"])
        house_bots = (name for name in names if name not in student_bots)
        aliases |= {name: f"House bot {number}" for number, name in enumerate(house_bots, 1)}
    contest = run.metadata.get("contest")
    aliases |= contest["aliases"] if contest else {}
    faults = [
        fault | {"bot": aliases[fault["bot"]], "first": ""} for fault in run.metadata["faults"]
    ]
    faults.sort(key=lambda fault: str(fault["bot"]))
    config = run.metadata["config"] | {"name": run.metadata["command"]}
    metadata = run.metadata | {
        "anonymous": True,
        "config": config,
        "faults": faults,
        "left_out": ["a bot"] * len(run.metadata["left_out"]),
    }
    if contest:
        ranks = contest["previous_ranks"]
        metadata["contest"] = contest | {
            "aliases": {},
            # The order of the names could identify them.
            "failures": dict.fromkeys(sorted(aliases[name] for name in contest["failures"]), ""),
            "previous_ranks": {aliases.get(name, ""): rank for name, rank in ranks.items()},
        }
    difference = run.difference
    if difference:
        gaps = [gap._replace(opponent=aliases[gap.opponent]) for gap in difference.gaps]
        difference = replace(difference, gaps=gaps)
    evolution = run.evolution
    if evolution:
        evolution = replace(
            evolution, rows=[row._replace(bot=aliases[row.bot]) for row in evolution.rows]
        )
    return replace(
        run,
        evolution=evolution,
        metadata=metadata,
        standings=[row._replace(bot=aliases[row.bot]) for row in run.standings],
        standings_without_forfeits=[
            row._replace(bot=aliases[row.bot]) for row in run.standings_without_forfeits
        ],
        cycles=[
            cycle._replace(bots=tuple(aliases[bot] for bot in cycle.bots)) for cycle in run.cycles
        ],
        cross_table=replace(
            run.cross_table, names=[aliases[name] for name in run.cross_table.names]
        ),
        histograms={aliases[name]: counts for name, counts in run.histograms.items()},
        ms_per_match={aliases[name]: duration for name, duration in run.ms_per_match.items()},
        difference=difference,
        bracket=[
            pairing._replace(
                bot_a=aliases[pairing.bot_a],
                bot_b=aliases[pairing.bot_b],
                winner=aliases[pairing.winner],
            )
            for pairing in run.bracket
        ],
    )
