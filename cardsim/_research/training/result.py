"""What `cardsim.train` returns."""

import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardsim._common.errors import input_error
from cardsim._common.files import write_new_file
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages.language import ENGLISH, speaking
from cardsim._common.text import aligned, counted, printable
from cardsim._game.rules import Rules, describe_rules
from cardsim._strategies.builtin.master import Master
from cardsim._strategies.builtin.trained import SUFFIX, Trained

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True, repr=False)
class Training:
    """What `train` returns. `strategy` plays the policy, and `print` gives the scores."""

    strategy: Trained
    _account: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        """The settings, learning curve and final scores, as the policy's file holds them.

        After a best response, `verdict` is "shown", "not shown" or "failed". Training that failed
        measured nothing, so its `exploitability` is None.
        """
        return self._account | self._found()

    def _found(self) -> dict[str, Any]:
        """Worked out afresh, since a file of the first release has no verdict."""
        account = self._account
        is_response = "exploitability" in account
        return exploitability(account["scores"][0], account["players"]) if is_response else {}

    def scores(self) -> "pd.DataFrame":
        """The final win share against a table of each rival, on fresh deals."""
        import pandas as pd

        return pd.DataFrame(self._account["scores"]).set_index("against")

    def curve(self) -> "pd.DataFrame":
        """The win share against each rival as training went on."""
        import pandas as pd

        return (
            pd.DataFrame(self._account["curve"]).set_index(["against", "generation"]).sort_index()
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a new .json file, whose path names this strategy from then on."""
        check_policy_name(Path(path))
        write_new_file(Path(path), self.strategy.file_text().encode())

    @speaking(ENGLISH)
    def __repr__(self) -> str:
        account = self._account
        rivals = [score["against"] for score in account["scores"]]
        curve = [["Generation", *(f"against {rival}" for rival in rivals)]]
        for start in range(0, len(account["curve"]), len(rivals)):
            points = account["curve"][start : start + len(rivals)]
            curve.append([str(points[0]["generation"]), *(percent(p["win_share"]) for p in points)])
        scores = [["Final, against", "Win share", "95% interval", "Unfinished"]]
        for score in account["scores"]:
            ends = interval((0, score["low"], score["high"]), "share", decimals=1)
            shares = (percent(score["win_share"]), ends, percent(score["unfinished"]))
            scores.append([score["against"], *shares])
        if earlier := account.get("start_scores"):
            column = ["Before training", *(percent(each["win_share"]) for each in earlier)]
            scores = [[*row, cell] for row, cell in zip(scores, column, strict=True)]
        rules = describe_rules(Rules(**account["rules"]))
        lines = [
            f"{counted(account['generations'], 'generation')}, seed {account['seed']}",
            f"{printable(account['deck'])}, {rules}, {account['players']} players",
            *("", *aligned(curve, right=range(len(rivals) + 1))),
            *("", *aligned(scores, right={1, 2, 3, 4})),
            *(
                "",
                f"The final scores are from {account['final_games']:,} games each, on fresh deals.",
            ),
        ]
        pairs = zip(account["scores"], earlier or (), strict=False)
        if worse := [now["against"] for now, then in pairs if now["high"] < then["low"]]:
            lines.append(
                f"Training made it weaker against {printable(', '.join(worse))}. Keep to "
                f"{printable(account['start'])}, or train for more generations."
            )
        elif earlier and "exploitability" not in account:
            has_gained = any(
                now["low"] > then["high"]
                for now, then in zip(account["scores"], earlier, strict=True)
            )
            gain = "surely gained on it" if has_gained else "no clear gain on it"
            lines.append(f"It started from {printable(account['start'])}, and has {gain}.")
        if "exploitability" in account:
            lines += self._verdict()
        return "\n".join(lines)

    def _verdict(self) -> list[str]:
        found, rival = self._found(), printable(self._account["scores"][0]["against"])
        if found["verdict"] == "shown":
            points = figure(found["exploitability"], "points", decimals=1)
            said = f"{rival} can be beaten by at least {points} points more than an even share."
        elif found["verdict"] == "not shown":
            said = f"No advantage over {rival} was shown. A better response may still exist."
        else:
            said = (
                f"Training failed: the response wins less than an even share, which a copy of "
                f"{rival} would get. That says nothing of how far {rival} can be beaten."
            )
        if not isinstance(self.strategy, Master):
            return [
                said,
                f"A policy is a weak response. For a fairer test, play master against {rival}.",
                "Against a compiled strategy, --network trains a response that starts from master.",
            ]
        return [said] + ["Try more generations."] * (found["verdict"] == "failed")


def exploitability(score: dict[str, Any], players: int) -> dict[str, Any]:
    """A copy of the rival gets an even share of the finished games, so to get less is to fail."""
    if score["high"] < (1 - score["unfinished"]) / players:
        return {"exploitability": None, "verdict": "failed"}
    edge = max(0.0, score["low"] - 1 / players)
    return {"exploitability": edge, "verdict": "shown" if edge else "not shown"}


def check_policy_name(path: Path) -> None:
    if path.suffix.lower() != SUFFIX or set(str(path)) & set(",="):
        raise input_error(
            "research.bad_policy_name",
            "A trained strategy's file must end in {suffix} and have no comma or = in its path.",
            suffix=SUFFIX,
        )
