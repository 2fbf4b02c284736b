"""`durula serve`: the normalizer over HTTP."""
