"""Methods compared over problems: records, curves, effects and ranks."""
