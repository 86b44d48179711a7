"""What components are, what they are given and what they return."""
