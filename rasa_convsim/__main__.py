"""`python -m rasa_convsim`."""

from rasa_convsim.cli import script

if __name__ == "__main__":
    script()
