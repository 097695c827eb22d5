"""Scenarios written by an LLM, from the project, a brief, a data catalog or documents."""
