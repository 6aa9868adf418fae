"""The runtime library that translated scripts import.

It runs in bot processes, possibly on another interpreter, so it uses only Python 3.8's standard
library. A translated script can import any name in this module.
"""

# ruff: noqa: F401, UP029
from builtins import Exception as StandardError
from builtins import chr as unichr
from builtins import float, int, iter, len, next, repr, type
from builtins import input as raw_input
from builtins import int as long
from builtins import open as file
from builtins import range as xrange
from builtins import str as basestring
from builtins import str as unicode
from builtins import zip as izip
from functools import reduce
from math import floor
from random import random
from sys import intern

from .arithmetic import Divisor, divide_operands, round, sum
from .classes import create_exception, get_attribute, get_type, patch_class
from .dicts import Counter, DefaultDict, Dict, create_dict, create_presized_dict, delete_item
from .hashing import hash
from .lists import apply, convert_view_to_list, filter, map, range, zip
from .modules import __import__, get_globals, import_star, load_module
from .ordering import Comparable, cmp, ge, gt, is_identical, le, lt, max, min, sort, sorted
from .sets import FrozenSet, Set
from .text import convert_to_str, interpolate_string, print_values

# These shadow Python 3's built-ins in the scripts that reference them.
CHANGED_BUILTINS = {
    *("StandardError", "apply", "basestring", "cmp", "file", "filter", "hash", "intern", "long"),
    *("map", "range", "raw_input", "reduce", "round", "sorted", "sum", "unichr", "unicode"),
    *("xrange", "zip", "__import__"),
}
