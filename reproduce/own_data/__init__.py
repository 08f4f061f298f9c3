"""`bdt analyze` and `bdt predict`: the same workflow on a user's own file."""
