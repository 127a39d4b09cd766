"""The implementation of `dtviz grade`. Every module but `settings` needs the `grade` extra.

A submission is read (`submissions`, `owners`), merged with the instructor's cells (`sources`,
`execution_plan`), run in its own process (`execution`, `worker`), scored (`scoring`, `batch`),
stored (`records`, `gradebook`) and reported (`reports`).
"""
