"""The Redis server and language model that Tactful runs for itself."""
