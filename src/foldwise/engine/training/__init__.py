"""The fold loop: searching, fitting, scoring and concluding."""
