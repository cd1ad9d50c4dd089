"""Correct circuits from truth tables, built directly and then made small."""
