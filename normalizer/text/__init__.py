"""Turkish letters, orthography and tokens: functions of strings alone."""
