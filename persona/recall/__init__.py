"""Finding earlier messages: their keywords, an index of them, and how they are ranked."""
