"""Thin fronts for other tools: pytest and MCP."""
