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
from cardsim._strategies.builtin.learned import SUFFIX, Learned, policy_text, weights_by_mode

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True, repr=False)
class Training:
    """What `train` returns. `strategy` plays the policy, and `print` gives the scores."""

    strategy: Learned
    _account: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        """The settings, learning curve and final scores, as the policy's file holds them."""
        return dict(self._account)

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
        write_new_file(Path(path), policy_text(weights_by_mode(self.strategy)).encode())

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
        rules = describe_rules(Rules(**account["rules"]))
        lines = [
            f"{counted(account['generations'], 'generation')}, seed {account['seed']}",
            f"{printable(account['deck'])}, {rules}, {account['players']} players",
            *("", *aligned(curve, right=range(len(rivals) + 1))),
            *("", *aligned(scores, right={1, 2, 3})),
            *(
                "",
                f"The final scores are from {account['final_games']:,} games each, on fresh deals.",
            ),
        ]
        if account.get("exploitability") == 0:
            lines.append(f"No advantage over {printable(rivals[0])} was shown.")
        elif "exploitability" in account:
            lines.append(
                f"{printable(rivals[0])} can be beaten by at least "
                f"{figure(account['exploitability'], 'points', decimals=1)} points "
                "more than an even share."
            )
        return "\n".join(lines)


def check_policy_name(path: Path) -> None:
    if path.suffix.lower() != SUFFIX or set(str(path)) & set(",="):
        raise input_error("research.bad_policy_name", suffix=SUFFIX)
