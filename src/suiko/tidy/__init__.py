"""Makes a match plainer, by edits that are each compiled to see that it still matches."""
