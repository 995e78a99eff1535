"""The command line. It only parses and prints.

`main.py` lists the commands, and `parsing.py` reads the words that were typed. The command, in
`designing.py` or `studying.py`, then calls a job's public function through `output.py`.
"""
