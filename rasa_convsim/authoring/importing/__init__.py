"""Scenarios from other formats: behaviour tests in CSV, Rasa's own tests, and saved conversations."""
