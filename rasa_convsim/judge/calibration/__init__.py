"""Conversations whose truth is known, against which a judge is measured."""
