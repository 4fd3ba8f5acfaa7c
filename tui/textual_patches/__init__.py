"""Every use of a private name of Textual. A test checks that each name still exists."""
