"""What association rules and recommendations share: both work on tables of items."""
