"""Statistics on arrays: agreement, reliability, the audit and placement."""
