"""Plain functions on message lists: wire form, provider rules, diagnosis, token estimate."""
