"""Trains, exports and measures the reader. Run `python -m training DATA_DIR`."""
