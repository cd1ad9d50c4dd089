"""Searches, which know nothing of what they mutate or score."""
