"""A command whose usage errors say what to type instead."""

import re
from typing import Any

from typer.core import TyperCommand

from cardsim._common.errors import input_error
from cardsim._common.messages import Message


class HelpfulCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The parser would keep the last, and so seat fewer players than were named.
        if sum(word.partition("=")[0] == "--strategies" for word in args) > 1:
            raise input_error("cli.strategies_twice")
        try:
            return super().parse_args(ctx, args)
        except Exception as problem:
            if advice := self._advice(getattr(problem, "message", "")):
                vars(problem).update(message=str(advice), possibilities=None)
            raise

    def _advice(self, message: str) -> Message | None:
        if "extra argument" in message:
            examples = re.findall(r"^ +(cardsim .*)", self.help or "", re.MULTILINE)
            lines = [f"  {example}" for example in examples]
            return Message("cli.extra_argument", problem=message, examples=lines)
        if "--players" in message and "No such option" in message:
            return Message("cli.no_players_flag", problem=message)
        return None

    def get_short_help_str(self, limit: int = 45) -> str:
        """The whole first sentence, which the list of commands wraps."""
        return " ".join(re.split(r"(?<=\.)\s", self.help or "")[0].split())
