"""Looking for faults with no scenario: find a way through each task, disturb it, and compare."""
