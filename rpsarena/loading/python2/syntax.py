"""A parser from Python 2 source to a Python 3 syntax tree. Statements keep their line numbers."""

import ast
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fissix import pytree
from fissix.pgen2 import driver, parse, pgen, token, tokenize

from rpsarena.loading.python2.ast_utils import HELPER_PREFIX, TEMPORARY_PREFIX, create_syntax_error
from rpsarena.loading.python2.functions import fix_declarations, unpack_tuple_parameters

Node = Any  # fissix has no type annotations

# Importing `fissix.pygram` writes a grammar cache, which fails without a writable home directory.
GRAMMAR = pgen.generate_grammar(Path(pytree.__file__).with_name("Grammar.txt"))
GRAMMAR_WITH_PRINT_FUNCTION = GRAMMAR.copy()
del GRAMMAR_WITH_PRINT_FUNCTION.keywords["print"]

PRINT_FUNCTION_IMPORT = re.compile(
    r"^from\s+__future__\s+import[\w\s,(\\]*\bprint_function\b", re.M
)
STRING_PREFIX = re.compile(r"[A-Za-z]*")
UNICODE_ESCAPE = re.compile(r"(\\\\)|\\(?=[uUN])")
PYTHON3_KEYWORDS = {"async", "await", "nonlocal"}
COMPOUND_SYMBOLS = {
    *("if_stmt", "while_stmt", "for_stmt", "try_stmt", "with_stmt"),
    *("funcdef", "classdef", "decorated", "decorators"),
}


def parse_python2(text: str) -> ast.Module:
    writer = _SourceWriter()
    writer.write_block(_parse_concrete_tree(text), depth=0)
    tree = ast.parse("\n".join(writer.lines))
    if writer.tuple_parameters:
        unpack_tuple_parameters(tree, writer.tuple_parameters)
    fix_declarations(tree)
    compile(tree, "<script>", "exec", dont_inherit=True)  # detects errors that `ast.parse` misses
    return tree


def _parse_concrete_tree(text: str) -> Node:
    grammar = GRAMMAR_WITH_PRINT_FUNCTION if PRINT_FUNCTION_IMPORT.search(text) else GRAMMAR
    try:
        return driver.Driver(grammar, pytree.convert).parse_tokens(_generate_tokens(text + "\n"))
    except parse.ParseError as error:
        messages = {token.INDENT: "unexpected indent", token.ENDMARKER: "unexpected end of file"}
        line_number = min(error.context[1][0], text.rstrip().count("\n") + 1)
        raise create_syntax_error(messages.get(error.type, "invalid syntax"), line_number) from None
    except tokenize.TokenError as error:
        line_number = min(error.args[1][0], text.rstrip().count("\n") + 1)
        raise create_syntax_error("a bracket or a string is never closed", line_number) from None
    except KeyError:  # the tokenizer accepts an operator that is not in the grammar
        raise create_syntax_error("invalid syntax", 1) from None


def _generate_tokens(text: str) -> Iterator[tuple[Any, ...]]:
    for token_type, value, *location in tokenize.generate_tokens(io.StringIO(text).readline):
        if value in PYTHON3_KEYWORDS:
            token_type = token.NAME
            value += "_"
        yield token_type, value, *location


def _get_symbol(node: Node) -> str:
    return str(GRAMMAR.number2symbol.get(node.type, ""))


def _convert_number(literal: str) -> str:
    literal = literal.rstrip("lL")
    return "0o" + literal if re.fullmatch(r"0\d+", literal) else literal


def _convert_string(literal: str, line_number: int) -> str:
    """Convert a byte string or unicode `literal` to a `str` literal."""
    quoted_text = STRING_PREFIX.sub("", literal, count=1)
    prefix = literal.removesuffix(quoted_text).lower()
    if "f" in prefix:
        raise create_syntax_error("f-strings require Python 3", line_number)
    if "\\" not in quoted_text and "\n" not in quoted_text:
        return quoted_text
    if "r" in prefix:
        quoted_text = "r" + quoted_text
    elif "u" not in prefix:
        quoted_text = UNICODE_ESCAPE.sub(r"\\\\", quoted_text)
    try:
        return repr(ast.literal_eval(quoted_text))
    except SyntaxError as error:
        raise create_syntax_error(error.msg, line_number) from None


class _SourceWriter:
    """Writes each statement on one re-indented line, as Python 3 rejects mixed tabs and spaces."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.tuple_parameters: dict[str, str] = {}

    def write_block(self, node: Node, depth: int) -> None:
        is_line_start = True
        for child in node.children:
            symbol = _get_symbol(child)
            if symbol == "suite":
                self.write_block(child, depth + 1)
                is_line_start = True
            elif child.type in (token.NEWLINE, token.INDENT, token.DEDENT, token.ENDMARKER):
                continue
            elif symbol in COMPOUND_SYMBOLS:
                self.write_block(child, depth)
            else:
                if is_line_start:
                    self.lines += [""] * (child.get_lineno() - 1 - len(self.lines))
                    self.lines.append(" " * depth + self.format_node(child))
                else:
                    self.lines[-1] += " " + self.format_node(child)
                is_line_start = symbol in ("simple_stmt", "decorator")

    def format_node(self, node: Node) -> str:
        """Return Python 3 source for `node`, dispatching to `format_<symbol>` if it exists."""
        if node.children:
            formatter = getattr(self, "format_" + _get_symbol(node), self.join_nodes)
            return formatter(node.children)
        if node.type == token.NUMBER:
            return _convert_number(node.value)
        if node.type == token.STRING:
            return _convert_string(node.value, node.lineno)
        if node.value == "print" and _get_symbol(node.parent) == "simple_stmt":
            return self.format_print_stmt([node])
        return "!=" if node.value == "<>" else str(node.value).strip()

    def join_nodes(self, nodes: list[Node]) -> str:
        return " ".join(map(self.format_node, nodes))

    def format_operands(self, nodes: list[Node]) -> list[str]:
        return [self.format_node(node) for node in nodes if node.type != token.COMMA]

    def format_print_stmt(self, nodes: list[Node]) -> str:
        arguments = self.format_operands(nodes[1:])
        if arguments[:1] == [">>"]:
            arguments = [*arguments[2:], f"file={arguments[1]}"]
        if nodes[-1].type == token.COMMA:
            arguments.append("end=' '")
        return f"{HELPER_PREFIX}print_values({', '.join(arguments)})"

    def format_exec_stmt(self, nodes: list[Node]) -> str:
        is_atom = len(nodes) == 2 and _get_symbol(nodes[1]) == "atom"
        if is_atom and nodes[1].children[0].value == "(":
            return self.join_nodes(nodes)
        return f"exec({', '.join(map(self.format_node, nodes[1::2]))})"

    def format_expr_stmt(self, nodes: list[Node]) -> str:
        """Redirect assignments to True and False to temporaries. Reads use the constants."""
        targets = nodes[0].children if _get_symbol(nodes[0]) == "testlist_star_expr" else nodes[:1]
        for target in targets:
            if target.type == token.NAME and target.value in ("True", "False"):
                target.value = TEMPORARY_PREFIX + target.value
        return self.join_nodes(nodes)

    def format_raise_stmt(self, nodes: list[Node]) -> str:
        if len(nodes) < 4 or nodes[2].type != token.COMMA:
            return self.join_nodes(nodes)
        return f"raise {HELPER_PREFIX}create_exception({self.join_nodes(nodes[1:])})"

    def format_except_clause(self, nodes: list[Node]) -> str:
        return " ".join(
            "as" if node.type == token.COMMA else self.format_node(node) for node in nodes
        )

    def format_atom(self, nodes: list[Node]) -> str:
        if nodes[0].type == token.BACKQUOTE:
            return f"{HELPER_PREFIX}repr(({self.join_nodes(nodes[1:-1])}))"
        return self.join_nodes(nodes)

    def format_testlist_safe(self, nodes: list[Node]) -> str:
        return f"({self.join_nodes(nodes)})"

    def format_tfpdef(self, nodes: list[Node]) -> str:
        name = f"{TEMPORARY_PREFIX}tuple{len(self.tuple_parameters)}"
        leaves = [leaf.value for node in nodes for leaf in node.leaves()]
        self.tuple_parameters[name] = " ".join(leaves)
        return name

    format_vfpdef = format_tfpdef
