"""What a run learned, and where it fails."""
