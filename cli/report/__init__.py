"""`durula report`: what a run would do to a corpus."""
