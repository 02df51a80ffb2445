"""Mail: single messages, mailboxes and Outlook files."""
