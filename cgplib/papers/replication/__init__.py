"""All that is particular to our two papers. replication.toml declares them to the runner."""
