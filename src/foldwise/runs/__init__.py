"""The run store, the worker process and the jobs that it runs."""
