"""Files in, Arrow tables out.

`planning.plan` finds the files, surveys each once and cuts them into units.
`articles.read_unit` reads one unit. `corpus.read_corpus` does both, for callers with no OUT.

The command line imports this package for its options, so nothing slow is imported here.
"""
