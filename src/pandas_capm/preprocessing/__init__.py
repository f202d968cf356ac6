"""Pure stages that turn a call's arguments into aligned excess returns.

`pipeline.py` orders the stages. A stage raises CapmError only if it cannot compute its result;
findings about the data come from `validation`.
"""
