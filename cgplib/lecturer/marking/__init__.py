"""Marking students' notebooks with the library's own checks.

handins     finds each student's notebooks, and tells which lesson each is
steps       chooses the statements to run, and the moments at which to judge
worker      takes those steps, in a process of its own
limits      the time and memory that a step may take
supervisor  ends a worker that overruns, and starts another without the step to blame
results     the marks, as a table and as pages
command     joins these
"""
