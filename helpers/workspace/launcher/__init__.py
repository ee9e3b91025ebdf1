"""What course.py does. It runs before anything is installed, so it uses only the standard library,
and prints its few messages in both languages."""
