"""The MCP server for coding agents. Only `server` needs the SDK."""

from importlib.resources import files


def skill() -> str:
    """The skill file that teaches an agent the loop."""
    return files(__name__).joinpath("SKILL.md").read_text(encoding="utf-8")
