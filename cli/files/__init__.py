"""Files of posts: plain text, JSON Lines, CSV and TSV, streamed in and out."""
