"""The detached process that runs jobs and answers requests."""
