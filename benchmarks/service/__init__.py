"""What `tactful serve` adds to a simulated hosted model, each figure beside its comparison."""
