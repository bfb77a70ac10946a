"""A run's results as JSON, CSV and one self-contained HTML page."""
