"""Tables on standard output."""


def print_table(table: list[list[str]]) -> None:
    """Names down the left, and figures aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *cells in table:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
