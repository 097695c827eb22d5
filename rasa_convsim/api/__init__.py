"""The Python API, which every front calls: a module for each job."""
