"""The small networks behind `master`: what they are told, and how they choose and search.

Stored weights depend on the meaning and order of every feature here. Changing one needs a new
format of network file, and changes the games that a seed gives.
"""
