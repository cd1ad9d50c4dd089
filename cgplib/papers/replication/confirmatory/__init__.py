"""The confirmatory study: its plan, its records, and how they are computed and checked."""
