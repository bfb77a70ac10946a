"""Each way in, at its usual size and at ten times that. Run it to see its options."""
