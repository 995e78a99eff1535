"""What cardsim tells people, as codes and values. The sentences are in `en/`."""

from cardsim._common.messages.message import Message, json_text, naming, worded
from cardsim._common.messages.options import Option

__all__ = ["Message", "Option", "json_text", "naming", "worded"]
