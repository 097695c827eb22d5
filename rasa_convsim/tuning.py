"""Settings of the interpreter that every process of ours shares."""

GC_THRESHOLD = 20_000
"""At Python's 700, the collector walks again and again through what imports have made, none of which is garbage."""
