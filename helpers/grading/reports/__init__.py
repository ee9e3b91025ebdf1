"""What grading writes: the table of grades, feedback pages, the class report and the roster."""
