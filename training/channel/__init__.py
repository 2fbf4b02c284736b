"""How noise comes about, learned from the corpus."""
