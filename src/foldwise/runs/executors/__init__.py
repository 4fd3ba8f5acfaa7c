"""Where units of work run: in this process, in child processes, or on Dask."""
