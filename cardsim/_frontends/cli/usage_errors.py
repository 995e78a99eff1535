"""A command whose usage errors say what to type instead."""

import re
from typing import Any

from typer.core import TyperCommand

from cardsim._common.errors import InputError


class HelpfulCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The parser would keep the last, and so seat fewer players than were named.
        if sum(word.partition("=")[0] == "--strategies" for word in args) > 1:
            raise InputError("Give --strategies once, with commas: --strategies greedy,random.")
        try:
            return super().parse_args(ctx, args)
        except Exception as problem:
            if advice := self._advice(getattr(problem, "message", "")):
                vars(problem).update(message=advice, possibilities=None)
            raise

    def _advice(self, message: str) -> str | None:
        if "extra argument" in message:
            examples = re.findall(r"^ +(cardsim .*)", self.help or "", re.MULTILINE)
            return "\n  ".join(
                [f"{message}. Quote names with spaces, and give values as in:", *examples]
            )
        if "--players" in message and "No such option" in message:
            return f"{message}. The number of players follows from --strategies."
        return None

    def get_short_help_str(self, limit: int = 45) -> str:
        """The whole first sentence, which the list of commands wraps."""
        return " ".join(re.split(r"(?<=\.)\s", self.help or "")[0].split())
