"""The state that the screens share, and the reading and the jobs that change it."""
