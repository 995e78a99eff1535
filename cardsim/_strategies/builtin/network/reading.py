"""Their former place, until `_research` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.builtin.network.searching import begin_guessing, describe_guess, guess_hand  # noqa: F401
