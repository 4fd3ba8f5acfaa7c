"""Our own estimators. Stored and exported models name these modules, so they must not move."""
