"""Scoring a batch with the methods that the options name."""

from transforms.errors import UsageError
from transforms.methods.base import Method
from transforms.methods.registry import parse_method
from transforms.options import SummaryOptions


def method_for(options: SummaryOptions) -> Method:
    if len(options.method) != 1 or options.boost:
        raise UsageError("Give one --method, and no --boost.")
    method = parse_method(options.method[0])
    method.check()
    return method
