"""Users' files, read into descriptions."""
