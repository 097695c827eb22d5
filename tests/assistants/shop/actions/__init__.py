import os

# Shows that a new process has imported the actions, without the cost of its going on to import Rasa.
if os.path.exists("closed"):
    raise RuntimeError("the shop is closed")
