"""`tactful eval`: from its options to a run of the harness."""
