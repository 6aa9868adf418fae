"""Test cases for differences between Python 2 and 3. `random` is seeded with SEED before each."""

SEED = 7
# Maps each test ID to a script and the value of its last line on Python 2.7.18.
CASES = {
    "print": (
        "import StringIO\n"
        "f = StringIO.StringIO()\n"
        "print >>f, 1,\n"
        "print >>f, 'a', .1 + .2\n"
        "print\n"
        "f.getvalue()",
        "1 a 0.3\n",
    ),
    "exec": (
        "code = 'x = 7 / 2; print x'\ns = {}\nexec code in s\nexec 'y = 010'\ns['x'], y",
        (3, 8),
    ),
    "backticks and <>": ("`1 + 1`, 1 <> 2", ("2", True)),
    "numbers": ("017, int(10L), int(0xFL), 00, 09.5", (15, 10, 15, 0, 9.5)),
    "strings": (
        "b'a' + 'b', '\\u0041', str(u'\\u0041'), str(ur'\\d')",
        ("ab", "\\u0041", "A", "\\d"),
    ),
    "mixed tabs": ("if 1:\n        x = 1\n\tx += 1\nx", 2),
    "tuple parameters": (
        "def f(a, (b, (c, d))): return a + b + c + d\nf(1, (2, (3, 4))), (lambda (a, b): b)('xy')",
        (10, "y"),
    ),
    "except and raise": (
        "try:\n  raise ValueError, 'no'\nexcept ValueError, e:\n  pass\ne.message",
        "no",
    ),
    "Python 3 keywords": ("async = await = nonlocal = 1\nasync + await + nonlocal", 3),
    "True as a variable": ("True, False = 1, 0\nTrue + False", 1),
    "global after assignment": ("def f():\n  x = 2\n  global x\nf()\nglobal x\nx", 2),
    "import * in a function": ("def f():\n  from math import *\n  return floor(2.5)\nf()", 2.0),
    "StopIteration in a generator": (
        "def f(x):\n  while 1: yield x.next()\nlist(f(iter('ab')))",
        ["a", "b"],
    ),
    "bare tuple in a comprehension": ("[x for x in 1, 2]", [1, 2]),
    "division": (
        "x = [7, 7.0]\n7 / 2, -7 / 2, x[0] / 2, x[1] / 2, True / 2, 2 ** -1 / 2",
        (3, -4, 3, 3.5, 0, 0.25),
    ),
    "division in place": ("x, i = [7, 7], [0, 1]\nx[0] /= 2\nx[i.pop()] /= 2\nx, i", ([3, 3], [0])),
    "division of variables": (
        "def f(a, b): return a / b\nf(7, 2), f(7.0, 2), f(7, 2.0), f(True, 2)",
        (3, 3.5, 3.5, 0),
    ),
    "comparison in a loop": (
        "x, y = None, []\nwhile x < 2:\n  x = len(y)\n  y.append(max(None, x))\ny",
        [0, 1, 2],
    ),
    "iterators are consumed once": (
        "a, b = (x for x in [2, None, 1]), iter([(1, 0), (1, None)])\n"
        "x = max(a)\ny = [p for p in b if p > (1, None)]\nx, y",
        (2, [(1, 0)]),
    ),
    "key functions are called once": (
        "calls = []\ndef k(x):\n  calls.append(x)\n  return x\n"
        "max([1, None], key=k), sorted([1, None], key=k), len(calls)",
        (1, [None, 1], 4),
    ),
    "deferred comparisons": (
        "v = [None, 1]\nf = lambda a: a < v[1]\ng = (x for x in v if x < 1)\nf(None), list(g)",
        (True, [None]),
    ),
    "identity of characters": (
        "x, y = 'RP'[0], ''.join(['R', 'P'])\nx is 'R', x is not y[0], x is y[:1], [] is []",
        (True, False, True, False),
    ),
    "unbound methods": ("list(dict.iteritems({1: 2}))", [(1, 2)]),
    "__import__": ("__import__('random').choice(range(999))", 323),
    "Wichmann-Hill": ("import random\nrandom.WichmannHill('RPS').random()", 0.31747546229558177),
    "true division": ("from __future__ import division\n7 / 2", 3.5),
    "round": (
        "round(0.5), round(2.5), round(-2.5), round(0.125, 2), round(2.675, 2), round(25, -1)",
        (1.0, 3.0, -3.0, 0.13, 2.67, 30.0),
    ),
    "floor": ("from math import *\nfloor(2.5) / 4, ceil(2.5)", (0.5, 3.0)),
    "sum of floats": ("sum([0.1] * 10), sum([])", (0.9999999999999999, 0)),
    "str of floats": (
        "str(0.1 + 0.2), '%s %d' % (1 / 3.0, 2.5), map(str, [2 / 3.0, 1e11, 1e12, 2.0])",
        ("0.3", "0.333333333333 2", ["0.666666666667", "1e+11", "1e+12", "2.0"]),
    ),
    "leak": ("for i in range(2):\n  x = [i for i in 'ab']\n  y = i\ny", "b"),
    "leak in a function": (
        "def f(a):\n  [[a for a, b in ['xy']] for c in 'z']\n  return a, b, c\nf(1)",
        ("x", "y", "z"),
    ),
    "no leak from a generator": ("i = 1\nlist(i for i in 'ab')\ni", 1),
    "comprehension in a class": ("class A:\n  n = 2\n  x = [n * i for i in range(n)]\nA.x", [0, 2]),
    "dict order": (
        "d = {'R': 1, 'P': 1, 'S': 1}\nd.keys(), max(d, key=d.get), ''.join(d)",
        (["P", "S", "R"], "P", "PSR"),
    ),
    "order of a long dict literal": (
        "''.join({'RR': 0, 'RP': 0, 'RS': 0, 'PR': 0, 'PP': 0, 'PS': 0, 'SR': 0})",
        "PRPSPPRPRRRSSR",
    ),
    "order of non-string keys": (
        "list({(1, 'a'): 0, 2.5: 0, -1: 0, 100: 0, (): 0})",
        [2.5, (1, "a"), (), 100, -1],
    ),
    "order as a dict grows": (
        "d = {}\nfor i in range(99):\n  d[str(i)] = i\n  first = d.values()[:8]\nfirst",
        [24, 25, 26, 27, 20, 21, 22, 23],
    ),
    "order after deletion": (
        "d = {0: 0, 8: 0, 1: 0}\ndel d[0]\nd[16] = d[0] = 0\nd.keys(), d.popitem(), d.popitem()",
        ([16, 8, 0, 1], (16, 0), (8, 0)),
    ),
    "order of copies": (
        "d = dict(zip('qwertyuiop', range(10)))\n"
        "''.join(d), ''.join(d.copy()), ''.join(dict(a=1, i=2, q=3))",
        ("eioqprutwy", "eioqprutwy", "qia"),
    ),
    "order of nested dicts": (
        "d = {1: {'R': 0, 'P': 0}}\ndef f(x): return list(x[1])\nf(d)",
        ["P", "R"],
    ),
    "order through an alias": ("a = {}\nb = a\nb[0] = {'R': 0, 'P': 0}\nlist(a[0])", ["P", "R"]),
    "order in collections": (
        "import collections as c\n"
        "d = c.defaultdict(int)\n"
        "for k in 'RPS': d[k] += 1\n"
        "d.keys(), c.Counter('RPS').most_common(1)",
        (["P", "S", "R"], [("P", 1)]),
    ),
    "set order": (
        "s = set('RPSxyz')\n"
        "[''.join(x) for x in s, s - set('x'), s & set('zRP'), s | set('ab'), "
        "s ^ set('Ra')], s.pop()",
        (["PSRyxz", "yPSRz", "PRz", "aPSRyxzb", "aPSyxz"], "P"),
    ),
    "set literals": (
        "list({0, 8, 16}), list({c for c in 'RPS'}), list(frozenset('SPR'))",
        ([0, 8, 16], ["P", "S", "R"], ["P", "S", "R"]),
    ),
    "types of containers": (
        "d = {1: 2}\nd.keys(), type(d) == dict, isinstance(d, dict), isinstance(2L, (int, long))",
        ([1], True, True, True),
    ),
    "hash": (
        "hash('RPS'), hash((1, 'a')), hash(0.1), hash(-1), hash(2 ** 70)",
        (-102831656930585694, 3703129313087942906, 2576882278, -2, 64),
    ),
    "lists": (
        "range(2) + [5], zip('a', 'b')[0], map(None, 'ab', 'c'), filter(str.isupper, 'aB')",
        ([0, 1, 5], ("a", "b"), [("a", "c"), ("b", None)], "B"),
    ),
    "dict methods": (
        "d = {1: 2}\nh = d.has_key\nh(1), d.has_key(2), d.items()[0], d.itervalues().next()",
        (True, False, (1, 2), 2),
    ),
    "keys as a snapshot": ("d = {1: 2, 3: 4}\nfor k in d.keys(): del d[k]\nlen(d)", 0),
    "user-defined methods": (
        "class A:\n"
        "  def has_key(self, k): return k\n"
        "  def keys(self): return 5\n"
        "A().has_key(3), A().keys(), {}.has_key(1)",
        (3, 5, False),
    ),
    "removed built-ins": (
        "reduce(max, xrange(3)), cmp(1, 2), apply(len, ['a']), isinstance('', basestring)",
        (2, -1, 1, True),
    ),
    "sort with cmp": (
        "x = [1, 3, 2]\n"
        "x.sort(lambda a, b: b - a)\n"
        "x, sorted('aB', cmp=cmp, key=str.lower, reverse=True)",
        ([3, 2, 1], ["B", "a"]),
    ),
    "mixed comparisons": (
        "n = None\nx = n < -5, 'a' > 9, [1] < (0,), [n] < [0], n < 1 < 'a', n <= n\nx",
        (True, True, True, True, True, True),
    ),
    "mixed max, min and sorted": (
        "x = max(None, 1), min(['a', 2])\nx, sorted(['a', 1, None, [], ()])",
        ((1, 2), [None, 1, [], "a", ()]),
    ),
    "comparison with side effects": (
        "x = [None, 1, None]\ny = x.pop() < 0, max(x.pop() for _ in 'ab')\ny, x",
        ((True, 1), []),
    ),
    "__cmp__": (
        "class A:\n"
        "  def __init__(self, n): self.n = n\n"
        "  def __cmp__(self, o): return o.n - self.n\n"
        "max(A(1), A(2)).n, A(1) == A(1)",
        (1, True),
    ),
    "special methods": (
        "class A(object):\n"
        "  def __nonzero__(self): return 0\n"
        "  def __div__(self, o): return o\n"
        "  def next(self): return 4\n"
        "bool(A()), A() / 3, next(A())",
        (False, 3, 4),
    ),
    "__eq__": (
        "class A(object):\n  def __eq__(self, o): return True\nlen({A(): 1}), A() != A()",
        (1, True),
    ),
    "__metaclass__": ("class M(type): n = 3\nclass A: __metaclass__ = M\nA.n", 3),
    "string module": (
        "import string\n"
        "string.join(string.split('a b'), '-'), 'RPx'.translate(string.maketrans('RP', "
        "'PS'), 'x')",
        ("a-b", "PS"),
    ),
    "bytes": (
        "import hashlib, zlib\n"
        "hashlib.md5('R').digest()[0], zlib.decompress(zlib.compress('R')), 'R'.encode('hex')",
        ("\xe1", "R", "52"),
    ),
    "renamed modules": (
        "import sys, Queue\n"
        "from itertools import izip\n"
        "sys.maxint, Queue.Queue().empty(), list(izip('a', 'b'))",
        (9223372036854775807, True, [("a", "b")]),
    ),
    "random choices": (
        "import random as r\n"
        "x = 'RPS'\n"
        "r.choice(x), r.choice('RPS'), r.choice([x][0]), r.randint(1, 99), r.randint(0, "
        "9.0), r.randrange(9, 0, -2)",
        ("R", "R", "P", 8, 5, 7),
    ),
    "shuffle and sample": (
        "from random import *\nx = range(6)\nshuffle(x)\nx, sample(x, 3), sample(xrange(999), 3)",
        ([3, 5, 4, 2, 0, 1], [4, 3, 1], [37, 433, 69]),
    ),
    "random variates": (
        "import random\n"
        "random.gammavariate(1, 2), random.gammavariate(3, 1), random.betavariate(1, 2)",
        (2.2550561087350047, 1.385203034680785, 0.5470958074619189),
    ),
    "random seeds": (
        "import random\n"
        "random.seed('RPS')\n"
        "random.randrange(999), random.Random(-3).choice(range(999))",
        (353, 237),
    ),
}
