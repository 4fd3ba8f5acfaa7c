"""General dialogs (message, confirmation, prompt, list). None of them uses the session."""
