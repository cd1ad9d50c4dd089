"""Graph-based genetic programming."""
