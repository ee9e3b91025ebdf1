"""What the offline model can do: small rules that read a request and word a reply."""
