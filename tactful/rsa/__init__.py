"""What `tactful rsa` needs around `pragmatics`: files in, tables, JSON and plots out."""
