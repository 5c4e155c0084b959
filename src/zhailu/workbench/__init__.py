"""`zhailu serve`: the page where clerks check and correct, what it stores, and the HTTP API."""
