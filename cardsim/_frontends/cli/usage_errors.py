"""A command whose usage errors say what to type instead."""

import re
import shlex
from typing import Any

from typer.core import TyperCommand

from cardsim._common.context import notify
from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message


class HelpfulCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            self._check_repeats(ctx, args)
            return super().parse_args(ctx, args)
        except InputError:
            raise
        except Exception as problem:
            if advice := self._advice(getattr(problem, "message", "")):
                vars(problem).update(message=str(advice), possibilities=None)
            raise

    def _check_repeats(self, ctx: Any, args: list[str]) -> None:
        """Of a flag that takes one value, the parser would keep the last and say nothing."""
        singles = [p for p in self.params if not (getattr(p, "is_flag", True) or p.multiple)]
        try:
            for each in singles:
                each.multiple = True
            typed = self.make_parser(ctx).parse_args(list(args))[0]
        finally:
            for each in singles:
                each.multiple = False
        for each in singles:
            values, flag = typed.get(each.name or "", ()), each.opts[0]
            # In a list, even the same word again would have meant one more.
            if (each.metavar or "").endswith(",...") and len(values) > 1:
                raise input_error("cli.list_twice", flag=flag, joined=shlex.quote(",".join(values)))
            if len(set(values)) > 1:
                # Not refused, since scripts put a flag at the end to override an earlier one.
                notify(Message("cli.flag_twice", flag=flag, given=values, last=values[-1]))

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
