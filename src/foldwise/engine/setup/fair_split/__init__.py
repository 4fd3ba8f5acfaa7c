"""Finding subjects, time order and copies, which a shuffled split would leak."""
