"""The one exception that commands show as a message, with no traceback."""


class CourseError(Exception):
    """Something the user can mend; the text says what and how."""
