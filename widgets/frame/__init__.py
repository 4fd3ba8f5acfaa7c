"""What surrounds every screen: the top bar, the footer and a demo's caption."""
