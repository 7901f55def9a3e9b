"""Time stands after a message until a client has answered it."""
