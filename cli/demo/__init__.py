"""`durula demo`: sample posts through the real worker, on an embedded broker."""
