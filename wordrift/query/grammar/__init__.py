"""What kind of word a usage is: its part of speech, a function word, part of a name."""
