"""Explanations of how one kind of model works, such as an SVM's margin."""
