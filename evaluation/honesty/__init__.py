"""The honest-and-kind benchmark: Tactful against prompts, on cases whose truth is known."""
