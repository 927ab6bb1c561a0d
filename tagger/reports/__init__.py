"""What people read: tables, and entities in colour."""
