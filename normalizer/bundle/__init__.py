"""The stored tables and graphs. Each layout is packed and unpacked in the same file."""
