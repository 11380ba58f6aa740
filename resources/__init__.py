"""What every layer shares: messages, progress, colours and icons."""
