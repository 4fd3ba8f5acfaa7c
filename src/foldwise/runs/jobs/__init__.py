"""Starting, running, following and resuming jobs."""
