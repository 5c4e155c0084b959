"""Other tools, to be timed beside zhailu."""
