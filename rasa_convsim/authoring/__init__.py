"""Writing scenarios: from a run, a project, a brief or another format."""
