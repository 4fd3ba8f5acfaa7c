"""The tables that come with foldwise."""
