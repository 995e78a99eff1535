"""The former names of `Workspace`, until `_research` has moved to the new ones."""

from cardsim._strategies.builtin.network import layers

Mind = layers.Workspace
mind_at, mind_size = layers.workspace_at, layers.workspace_size
