"""The corpus, its words and the labels."""
