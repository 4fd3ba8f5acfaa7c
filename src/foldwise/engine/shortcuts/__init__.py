"""Ways to share work along a grid."""
