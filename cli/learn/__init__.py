"""`durula learn`: proposes dictionary lines from the evidence in a user's own posts."""
